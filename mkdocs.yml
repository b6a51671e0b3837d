site_name: germane
site_description: Feature selection for numbers, classes and survival
theme:
  name: readthedocs
markdown_extensions: [tables, fenced_code, {toc: {permalink: true}}]
validation:
  anchors: warn
  omitted_files: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
nav:
  - Overview: index.md
  - Tutorials:
      - tutorials/1-from-a-table.md
      - tutorials/messy-table.md
      - tutorials/yes-or-no.md
      - tutorials/survival.md
      - tutorials/repeated-measurements.md
      - tutorials/6-lags.md
      - tutorials/many-columns.md
      - tutorials/7-scikit-learn.md
      - tutorials/8-r-and-the-shell.md
  - Tutorials on the parts:
      - tutorials/2-compose-your-own.md
      - tutorials/3-when-to-stop.md
      - tutorials/4-choose-a-criterion.md
      - tutorials/5-write-an-estimator.md
  - Evidence: [method.md, rates.md, speed.md, papers.md, pitfalls.md]
  - Reference:
      - results.md
      - tables.md
      - sparse.md
      - large.md
      - outcomes.md
      - goals.md
      - criteria.md
      - searches.md
      - workflows.md
      - long-runs.md
      - r.md
      - cli.md
      - format.md
      - api.md
  - contributing.md
