from recaudit.answers import Verdict


def verdict(found):
    return Verdict(question="Does every user get a list?", answer=f"{found.unserved} of the tested users get none.")
