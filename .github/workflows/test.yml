name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      # Debian 12 has the Dolphin that the golden frames and budgets come from.
      image: rust:1.95-bookworm
      # Emulators run in a network namespace of their own.
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: contact-sheet
          path: |
            target/smoke
            !target/smoke/*/*/card
