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

extra_css: [site.css]
extra_javascript: [site.js]

# Words are split at signs too, so that `--resume`, `$between` and `"one_of"` are found by their letters.
plugins:
  - search:
      separator: '[\s\-,:;!=\[\]()"`/$|{}<>]+|\.(?!\d)|&[lg]t;|&quot;'

not_in_nav: |
  /source/
  /lessons/*/exercises/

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
  - Guides:
      - Start from your goal:
          - docs/guide-offline.md
          - docs/guide-ci.md
          - docs/guide-two-models.md
          - docs/guide-agents.md
          - docs/guide-course.md
      - Go further:
          - docs/loop.md
          - docs/workbench.md
          - docs/auditing.md
          - docs/judged.md
          - docs/scenarios.md
          - docs/improve.md
          - docs/review.md
          - docs/recordings.md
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
      - lessons/13-does-it-fire/README.md
      - lessons/14-testing-an-agent/README.md
      - lessons/15-does-it-help/README.md
      - lessons/16-error-analysis/README.md
      - docs/teaching.md
  - Reference:
      - Cases:
          - docs/suites.md
          - docs/tasks.md
          - docs/formats.md
          - docs/grading.md
          - docs/rubrics.md
          - docs/writing.md
      - Running:
          - docs/models.md
          - docs/agents.md
          - docs/gates.md
          - docs/comparing.md
          - docs/ci.md
          - docs/python.md
      - Look-up:
          - docs/cli.md
          - docs/lint-rules.md
          - docs/run-log.md
      - Background:
          - docs/statistics.md
          - docs/safety.md
          - docs/speed.md
          - docs/magpie.md
  - Contributing:
      - AGENTS.md
      - docs/architecture.md
      - docs/exercises.md
