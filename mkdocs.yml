site_name: rescp
site_description: Online prediction intervals around any point forecast, in microseconds
repo_url: !ENV [RESCP_REPOSITORY, ""]
edit_uri: ""
site_dir: build/site
use_directory_urls: false # so that the built pages also open as files
exclude_docs: /tools/
hooks: [docs/tools/site_hooks.py]
watch: [README.md, CHANGELOG.md, CONTRIBUTING.md]

nav:
  - Home: index.md
  - Tutorials:
      - Day-ahead load: tutorials/load.md
      - Value at risk: tutorials/market.md
      - A retail catalogue: tutorials/retail.md
  - Using it:
      - guide.md
      - tables.md
      - cli.md
      - jobs.md
      - sharing.md
      - distributions.md
  - Deploying it:
      - production.md
      - checkpoints.md
      - C++: cpp.md
      - C, Rust and Numba: c.md
      - platforms.md
  - Methods and measurements:
      - methods.md
      - autorescp.md
      - quality.md
      - performance.md
  - API reference:
      - reference/models.md
      - reference/tables.md
      - reference/scores.md
      - reference/tools.md
  - CHANGELOG.md
  - CONTRIBUTING.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]

markdown_extensions:
  - def_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            extensions: [docs/tools/docstrings.py]
            allow_inspection: false
            docstring_style: null
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
