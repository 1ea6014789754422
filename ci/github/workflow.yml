# For .github/workflows/, in a project that has aslcheck as a submodule in tools/aslcheck.
on: pull_request
permissions:
  contents: read
  pull-requests: write
  security-events: write
jobs:
  performance:
    runs-on: ubuntu-latest
    env:
      OMP_PROC_BIND: "true"
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: ./tools/aslcheck/ci/github
        with:
          build: make
          run: ./app
