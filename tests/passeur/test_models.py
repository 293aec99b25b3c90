from click.testing import CliRunner

from passeur.cli import main
from tests.service.fakes import write_fake_model


def test_models_are_listed_and_damaged_ones_named(tmp_path):
    write_fake_model(tmp_path / "007")
    write_fake_model(tmp_path / "broken").path.joinpath("manifest.json").write_text("{")
    result = CliRunner().invoke(main, ["models"], env={"PASSEUR_MODELS": str(tmp_path)})
    rows = [line.split()[:3] for line in result.stdout.splitlines()]
    assert ["en-fr", "attention", "en-fr"] in rows and ["007", "attention", "en-fr"] in rows
    assert "'broken' has a damaged manifest.json" in result.stderr
