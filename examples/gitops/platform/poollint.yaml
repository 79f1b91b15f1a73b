sources:
  - https://git.example/larkspur/orders
  - https://git.example/larkspur/billing
  - https://git.example/larkspur/search

# These let the example run offline. Without them, `poollint pull` would bring the same things.
mirrors:
  https://git.example/larkspur: ../applications
  https://charts.example: ../third-party
