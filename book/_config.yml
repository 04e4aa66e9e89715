title: evobook
author: The evobook authors
copyright: "2027"
only_build_toc_files: true

# Pages compute from run folders through helpers.book.directives, and notebooks arrive executed.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [attrs_block, colon_fence, deflist, dollarmath]

bibtex_bibfiles: [references.bib]

sphinx:
  extra_extensions:
    - helpers.book.directives
    - sphinx_exercise
    - sphinx_proof
    - sphinx-mathjax-offline
  config:
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    myst_heading_anchors: 3
    html_context: {default_mode: auto}
    html_theme_options:
      navbar_persistent: []
      home_page_in_toc: true
      use_download_button: false
      show_toc_level: 2
      search_bar_text: Search this book
