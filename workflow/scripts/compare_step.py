from recaudit.job import Job, read_info
from recaudit.report.claims import claims_table
from recaudit.report.page import claims_page
from recaudit.report.table import write_tables


def main(job: Job) -> None:
    studies = {name: read_info(folder)["datasets"] for name, folder in job.inputs.items()}
    (job.out / "tables").mkdir()
    write_tables([claims_table(job.params["claims"], studies)], job.out / "tables")
    (job.out / "report.html").write_text(claims_page(job.params["claims"], studies), encoding="utf-8")
    job.info["headlines"] = []
