import yaml

from recaudit.job import Job, read_info
from recaudit.report.page import study_page
from recaudit.report.sections import sections
from recaudit.report.table import write_csv, write_tables

TOP_LEVEL = ("metrics", "validation", "per_group")
# With gaps in them, these come back from Parquet as floats.
WHOLE_NUMBERS = [("summary", "n"), ("summary", "place"), ("robustness", "place"), ("budget", "budget")]


def main(job: Job) -> None:
    study = read_info(job.inputs["tables"]) | job.params
    tables = {name: job.read("tables", name) for name in study["tables"]}
    job.write("per_user", tables.pop("per_user"))
    for name, column in WHOLE_NUMBERS:
        if column in tables[name]:
            tables[name][column] = tables[name][column].astype("Int64")
    for folder in ("tables", "figures"):
        (job.out / folder).mkdir()
    for name, table in tables.items():
        if len(table):
            write_csv(table, job.out / ("" if name in TOP_LEVEL else "tables") / f"{name}.csv")
    resolved = yaml.safe_dump(study["resolved"], allow_unicode=True, sort_keys=False)
    (job.out / "config.resolved.yaml").write_text(resolved, encoding="utf-8")

    parts = sections(study, tables, job.out / "figures")
    write_tables([table for section in parts for table in section.tables], job.out / "tables")
    (job.out / "report.html").write_text(study_page(study, tables, parts, resolved), encoding="utf-8")
    job.info["headlines"] = [
        f"{name}: {answer}" for name, about in study["datasets"].items() for answer in about["answers"]
    ]
    if findings := int((~tables["audit"]["passed"]).sum()):
        job.info["headlines"].append(f"The protocol audit has {findings} finding{'s' * (findings > 1)}.")
