project:
  type: website
  output-dir: _docs
  render: ["*.ipynb", "docs/*.md"]
  resources: ["docs/*.svg", "docs/*.gif"]

format:
  html:
    theme:
      light: [cosmo, styles.scss]
      dark: [darkly, styles.scss]
    respect-user-color-scheme: true
    grid:
      body-width: 950px
    toc: true
    code-overflow: scroll
    highlight-style: a11y
    # MathML needs no script from the network.
    html-math-method: mathml

website:
  title: ringjump-lit
  page-navigation: true
  sidebar:
    style: floating
    search: true
    contents:
      - index.ipynb
      - docs/start.md
      - section: Learn
        contents: "0[1-5]_*.ipynb"
      - section: Networks
        contents: "0[67]*.ipynb"
      - section: Mistakes
        contents: "0[89]*.ipynb"
      - section: Layers
        contents: "1[0-9]_*.ipynb"
      - section: Speed
        contents: "[23][0-9]_*.ipynb"
      - api.ipynb
      - section: Reference
        contents:
          - docs/install.md
          - docs/conv2d.md
          - docs/layers.md
          - docs/command-line.md
          - docs/figures.md
          - docs/planner.md
          - docs/dask.md
          - docs/checking.md
          - docs/marking.md
          - docs/runtimes.md
          - docs/cases.md
          - docs/libraries.md
          - docs/speed.md
          - docs/development.md
