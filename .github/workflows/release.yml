name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  test:
    uses: ./.github/workflows/test.yml
  release:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
      IMAGE: ${{ vars.IMAGE }}  # REGISTRY/OWNER/poollint
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: |
          version="${GITHUB_REF_NAME#v}"
          grep -qxF "__version__ = \"$version\"" poollint/__init__.py
          grep -qxF "appVersion: $version" charts/poollint/Chart.yaml
          echo "VERSION=$version" >> "$GITHUB_ENV"
      - name: Build the wheel
        run: pipx run build
      - name: Push the image
        env:
          LOGIN: ${{ vars.REGISTRY_USER || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          docker login "${IMAGE%%/*}" --username "$LOGIN" --password-stdin <<< "$PASSWORD"
          docker build --file webhook/Dockerfile --tag "$IMAGE:$VERSION" .
          docker push "$IMAGE:$VERSION"
      - name: Package the chart, with that image as its default
        run: |
          sed -i "s|^  repository: poollint$|  repository: $IMAGE|" charts/poollint/values.yaml
          helm package charts/poollint --destination dist
      - name: Publish the wheel and the chart
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes-file CHANGELOG.md
