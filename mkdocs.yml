# `make docs` copies the pages that GitHub shows into .site/pages, and builds from there.
site_name: skill-evals
site_description: Test agent skills against cases kept as plain files.
docs_dir: .site/pages
site_dir: .site/html
use_directory_urls: false

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
      toggle: {icon: material/weather-night, name: Dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
      toggle: {icon: material/weather-sunny, name: Light}

markdown_extensions:
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: README.md
  - Course:
      - lessons/README.md
      - lessons/01-agents-and-skills/README.md
      - lessons/02-working-with-an-agent/README.md
      - lessons/03-choosing-a-model/README.md
      - lessons/04-your-first-skill/README.md
      - lessons/05-safe-skills/README.md
      - lessons/06-debugging-a-skill/README.md
      - lessons/07-portable-skills/README.md
      - lessons/08-eval-driven-development/README.md
      - lessons/09-earning-autonomy/README.md
      - lessons/10-instructions-as-code/README.md
      - lessons/11-contributing-a-skill/README.md
      - lessons/12-lab/README.md
      - docs/teaching.md
  - Manual:
      - Tutorial:
          - docs/writing.md
          - docs/loop.md
          - docs/workbench.md
      - How-to:
          - docs/auditing.md
          - docs/judged.md
          - docs/comparing.md
          - docs/improve.md
          - docs/agents.md
          - docs/review.md
          - docs/recordings.md
          - docs/gates.md
          - docs/ci.md
          - docs/python.md
      - Reference:
          - docs/suites.md
          - docs/tasks.md
          - docs/scenarios.md
          - docs/formats.md
          - docs/grading.md
          - docs/rubrics.md
          - docs/models.md
          - docs/cli.md
          - docs/lint-rules.md
          - docs/run-log.md
      - Explanation:
          - docs/statistics.md
          - docs/safety.md
          - docs/architecture.md
          - docs/speed.md
          - docs/magpie.md
  - Contributing:
      - AGENTS.md
      - docs/exercises.md
