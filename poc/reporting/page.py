"""Writes one self-contained HTML page. Templates extend `page.html`."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from poc.analysis import figures
from poc.errors import counted

REPORT_FILE = "report.html"

_templates = Environment(
    loader=PackageLoader("poc.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "seconds": figures.seconds,
    "count": figures.count,
    "counted": counted,
    "size": figures.size,
    "money": figures.money,
}


def write_page(template: str, path: Path, **values: object) -> Path:
    path.write_text(_templates.get_template(template).render(values), encoding="utf-8")
    return path
