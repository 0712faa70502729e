from pathlib import Path

from recaudit.data.download import fetch
from recaudit.job import Job


def main(job: Job) -> None:
    archive = job.params["archive"]
    for file in job.params["files"]:
        path = Path(file["path"])
        fetch(path, file["md5"], file["url"], archive and archive | {"member": f"{archive['folder']}/{path.name}"})
