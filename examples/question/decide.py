from recaudit.answers import Status
from recaudit.questions.base import Answer, Evidence


class ServedAnswer(Answer):
    unserved: int


def decide(results, dataset):
    unserved, evidence = int(dataset.best.seeds("users_without_list").max()), Evidence.of(dataset.best)
    status = Status.FELL_SHORT if unserved else Status.TOO_LITTLE if evidence.thin else Status.HOLDS
    yield ServedAnswer(status=status, evidence=evidence, unserved=unserved)
