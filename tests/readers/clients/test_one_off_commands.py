"""Commands that hold one connection, whatever the image's application would."""

import pytest

from tests.readers.products.test_fixtures import figure, read


@pytest.mark.parametrize("more", [{}, {"DJANGO_SETTINGS_MODULE": "shop.settings"}])
def test_making_djangos_first_user_takes_one_connection(more):
    command = ["sh", "-c", "python manage.py createsuperuser --noinput"]
    (pool,) = read("acme/shop:1", {"DB_HOST": "db", **more}, command=command).pools
    assert (pool.address.host, figure(pool.max_size())) == ("db", "1")
