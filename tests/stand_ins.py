"""Generated files with the format, the size and the dirt of AMBAR and Last.fm-360K. They can supply no finding."""

import hashlib
import shutil

import numpy as np
import pandas as pd

from recaudit.data.lastfm import PLAYS, PROFILES

RATINGS, TRACKS = 3_311_462, 443_921
LINES, LISTENERS, ARTISTS = 17_559_530, 359_347, 160_168
DUTCH, DUTCH_ARTISTS, DUTCH_PAIRS = 8_792, 36_077, 434_240
NAMES = [b"die \xc3\x84rzte", b'"weird al" yankovic', b'12" mix', b"bare\rreturn", b"broken \xe9\xff", b"plain name"]


def falling(count, rng, size):
    """Draw numbers below `count`, the low ones far more often."""
    weight = 1 / (np.arange(count) + 30)
    return rng.choice(count, size, p=weight / weight.sum())


def ambar(real, folder, rng):
    """The users and artists are real. A core of the ratings repeats Bufi et al.'s sample, and the rest is thin."""
    folder.mkdir(parents=True)
    for name in ("users_info.csv", "artists_info.csv"):
        shutil.copyfile(real / "excerpts/ambar" / name, folder / name)
    sample = pd.read_csv(real / "bufi2025/ambar/sample_2500_users.tsv.gz", sep="\t")
    tracks = pd.read_csv(real / "excerpts/ambar/tracks_info.csv")
    unlisted = np.setdiff1d(sample["track_id"], tracks["track_id"])
    new = np.append(unlisted, 10**7 + np.arange(TRACKS - len(tracks) - len(unlisted)))
    tracks = pd.concat([tracks, tracks.sample(len(new), replace=True, random_state=rng).assign(track_id=new)])
    tracks.to_csv(folder / "tracks_info.csv", index=False)

    users = pd.read_csv(folder / "users_info.csv")["user_id"].to_numpy()
    others = rng.permutation(np.setdiff1d(users, sample["user_id"]))
    place = pd.factorize(sample["user_id"])[0]
    core = [sample, *(sample.assign(user_id=others[place + 2500 * copy]) for copy in range(2))]
    thin = RATINGS - 3 * len(sample)
    rest = {"user_id": rng.choice(users, thin), "track_id": rng.choice(tracks["track_id"], thin)}
    ratings = pd.concat([*core, pd.DataFrame(rest | {"rating": rng.choice(sample["rating"], thin)})])
    # The release writes these ids as 580456383.0.
    ratings.astype({"user_id": float}).to_csv(folder / "ratings_info.csv", index=False)


def dutch_plays(rng):
    """Return the listener, the artist and the count of each Dutch line. An artist of -1 has no id."""
    once_each = rng.integers(DUTCH, size=DUTCH_ARTISTS) * ARTISTS + np.arange(DUTCH_ARTISTS)
    drawn = rng.integers(DUTCH, size=2 * DUTCH_PAIRS) * ARTISTS + falling(DUTCH_ARTISTS, rng, 2 * DUTCH_PAIRS)
    user, artist = np.divmod(pd.unique(np.append(once_each, drawn))[:DUTCH_PAIRS], ARTISTS)
    clean = np.column_stack([user, artist, 2 + falling(5000, rng, DUTCH_PAIRS)])
    played_once = [(user, DUTCH_ARTISTS + user, 1) for user in range(267)]
    return np.vstack([clean, clean[:11], played_once, [(user, -1, 40) for user in range(5000)]])


def lastfm(folder, rng):
    """The thesis's filter leaves as many users, artists and pairs of these files as it does of the real ones."""
    folder.mkdir(parents=True)
    ids = [hashlib.sha1(b"%d" % user).hexdigest().encode() for user in range(LISTENERS)]
    with open(folder / PROFILES, "wb") as file:
        for user, name in enumerate(ids):
            gender = b"" if user >= DUTCH and user % 11 == 0 else b"f" if user % 5 == 0 else b"m"
            country = b"Netherlands" if user < DUTCH or (not gender and user % 40 == 0) else b"Germany"
            file.write(b"\t".join([name, gender, b"" if user % 4 else b"23", country, b"Feb 1, 2007\n"]))
    artists = [b"%08x-3905-4f3a-97e2-8b341527f805\t%s" % (n, NAMES[n % len(NAMES)]) for n in range(ARTISTS)]
    artists.append(b"\tno id")
    odd = [b"sep 20, 2008\t" + artists[0] + b"\t5\n", ids[0] + b"\t" + artists[1] + b"\n"]
    dutch = dutch_plays(rng)
    count = LINES - len(dutch) - len(odd)
    listeners = np.sort(rng.integers(DUTCH, LISTENERS, count))
    abroad = np.column_stack([listeners, falling(ARTISTS + 1, rng, count) - 1, 1 + falling(5000, rng, count)])
    with open(folder / PLAYS, "wb") as file:
        for part in np.array_split(np.vstack([dutch[np.argsort(dutch[:, 0])], abroad]), 100):
            file.writelines(b"%s\t%s\t%d\n" % (ids[user], artists[item], plays) for user, item, plays in part.tolist())
        file.writelines(odd)
