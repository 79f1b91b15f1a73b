"""Go programs that take their settings from Viper, or are built in an unusual way."""

import pytest

from tests.support.languages import URL, reading_of, sizes

MAIN = """package main
import (
"database/sql"
"example.com/acme/shop/settings"
"example.com/acme/shop/web"
)
func main() {
db, _ := sql.Open("postgres", settings.URL())
db.SetMaxOpenConns(settings.Most())
web.Serve()
}
"""
SETTINGS = """package settings
import "github.com/spf13/viper"
const most = "db.max-open"
func init() {
viper.SetEnvPrefix("shop")
viper.SetDefault(most, 12)
viper.BindEnv(most, "LIMIT")
}
func Most() int { return viper.GetInt(most) }
"""
FILES = {
    "go.mod": "module example.com/acme/shop",
    "main.go": MAIN,
    "settings/settings.go": SETTINGS,
    "web/web.go": "package web\nfunc Serve() {}\n",
}


def read(files, env=None, command="/shop"):
    return sizes(reading_of(files, {"DATABASE_URL": URL} | (env or {}), command))


@pytest.mark.parametrize(
    ("env", "size"), [({"SHOP_DB_MAX_OPEN": "40"}, "40~"), ({"LIMIT": "7"}, "7~"), ({}, "12~")]
)
def test_viper_reads_a_prefixed_variable_a_bound_one_or_its_default(env, size):
    assert read(FILES, env) == size


def test_a_settings_file_may_replace_viper_s_default():
    settings = SETTINGS.replace("viper.BindEnv", "viper.ReadInConfig()\nviper.BindEnv")
    assert read(FILES | {"settings/settings.go": settings}) == "?"


def test_packages_are_followed_with_no_go_mod():
    files = {path: text for path, text in FILES.items() if path != "go.mod"}
    files["Dockerfile"] = "FROM golang\nCOPY . .\n"
    assert read(files, {"LIMIT": "7"}) == "7~"


@pytest.mark.parametrize(
    ("script", "size"),
    [("agent &\nexec /shop", "12~"), ("/shop &\nexec agent", "12~"), ("/shop &\n/shop", "12~ 12~")],
)
def test_what_a_script_starts_beside_the_program_has_no_pool(script, size):
    dockerfile = "FROM golang\nWORKDIR /app\nCOPY . .\nRUN go build -o /shop .\n"
    assert read(FILES | {"Dockerfile": dockerfile, "go.sh": script}, command="./go.sh") == size


def test_an_address_that_is_too_far_to_follow_does_not_lose_the_size():
    vast = "package settings\nfunc URL() string { return find() }\n" + "// filler\n" * 300_000
    assert (
        read(FILES | {"settings/url.go": vast, "main.go": MAIN.replace("settings.Most()", "9")})
        == "9~"
    )
