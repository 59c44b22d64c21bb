# For conda users, in place of start.py. From this folder:
#   conda env create -f environment.yml && conda activate model-evaluation && labkit lab
name: model-evaluation
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - alembic>=1.13
  - beautifulsoup4>=4.12
  - charset-normalizer>=3.3
  - filelock>=3.15
  - ipykernel>=6.17
  - ipython>=7.34
  - jinja2>=3.1
  - jupyter_client>=7.4
  - jupyter_server>=2.4
  - jupyterlab>=4.2
  - jupytext>=1.16
  - latex2mathml>=3.77
  - markdown-it-py>=3
  - markupsafe>=2.1
  - matplotlib-base>=3.9
  - mdit-py-plugins>=0.4
  - nbclient>=0.10
  - nbformat>=5.10
  - nbgrader>=0.9.5,<0.10
  - nh3>=0.3
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2
  - pillow>=10
  - platformdirs>=4
  - psutil>=6
  - pyarrow>=17
  - requests>=2.32
  - scikit-learn>=1.6
  - scipy>=1.15
  - sqlalchemy>=2
  - tornado>=6.1
  - tqdm>=4.66
  - traitlets>=5.7
  # for the site
  - furo
  - myst-nb
  - sphinx>=8
  # for the tests
  - hatchling>=1.26
  - hypothesis
  - packaging>=24
  - pytest
  - pytest-xdist
  - pip
  - pip:
      - playwright
      - -e .
