"""What does deleting buy in privacy?"""

TITLE = "Privacy"
FILES = ("privacy",)
