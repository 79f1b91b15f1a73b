"""GitLab's Auto Deploy, which installs ./chart, or else its own, with the values in .gitlab/."""

from collections.abc import Iterator

from poollint.deployments.environments import naming
from poollint.deployments.gitops.delivery import Delivery, asked_for, set_chart
from poollint.deployments.listing import Listing
from poollint.model.origin import in_file
from poollint.model.text import HOLE


def deliveries(paths: list[str], listing: Listing) -> Iterator[Delivery]:
    """A pipeline's variables may choose any of these files, so each is an environment."""
    chart = "chart" if listing.tree.is_chart("chart") else "gitlab/auto-deploy-app"
    for path in paths:
        delivery = asked_for("Auto Deploy release", "", in_file(path), "")
        set_chart(delivery, "", chart, listing, "", {"gitlab": "https://charts.gitlab.io"})
        own = [w for w in naming.words(naming.stem(path)) if w not in ("auto", "deploy", "values")]
        delivery.environment = "-".join(own) or (naming.DEFAULT if paths[1:] else "")
        delivery.values_files = (path,)
        # It makes this Secret from the pipeline's variables.
        delivery.give("parameters", [{"name": "application.secretName", "value": HOLE}])
        yield delivery
