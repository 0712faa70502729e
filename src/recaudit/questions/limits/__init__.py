"""Does what the study advises, or what is in production, meet the user's own limits?"""

TITLE = "Limits"
FILES = ()
