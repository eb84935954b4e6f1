from pathlib import Path

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "docs" / "example.csv"
FIXTURES = ROOT / "tests" / "fixtures"
QE_RUNS = FIXTURES / "espresso"
