"""Are the groups of users served alike?"""

TITLE = "User groups"
FILES = ("group_results", "groups", "groups_kept", "participation")
