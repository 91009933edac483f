# Save it as .github/workflows/quality.yml.
name: Quality

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  experiment:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install --requirement requirements.txt "git+$REPOSITORY#subdirectory=sdks/python"
        env:
          REPOSITORY: ${{ vars.TELLWHY_REPOSITORY }}
      - run: pytest
        env:
          # A push to main makes the baseline, and a pull request is held against the latest one.
          EXPERIMENT: ${{ github.event_name == 'push' && 'main' || format('pull-{0}', github.event.number) }}
          TELLWHY_URL: ${{ vars.TELLWHY_URL }}
          TELLWHY_KEY: ${{ secrets.TELLWHY_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
