# What the jobs need under `--sdm conda`. A test keeps these versions equal to constraints.txt.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - implicit==0.7.3
      - itables==2.9.1
      - Jinja2==3.1.6
      - kmeans-pytorch==0.3
      - matplotlib==3.11.2
      - numba==0.68.1
      - numpy==2.4.6
      - optuna==5.1.0
      - pandas==3.1.2
      - pooch==1.9.0
      - psutil==7.2.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pymoo==0.6.2
      - python-calamine==0.12.0
      - PyYAML==6.0.5
      - recbole==1.2.0
      - requests==2.34.2
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - seaborn==0.13.2
      - torch==2.13.0
      - tqdm==4.70.2
