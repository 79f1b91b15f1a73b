import pytest

from tests.support.languages import figure, reading_of

SETTINGS = """\ufeff{
\t// For a laptop.
\t"ConnectionStrings": { "Shop": "Host=db;Database=shop;Maximum Pool Size=20", },
\t"Db": { "Size": 7 }
}"""
SHOP = 'builder.Configuration.GetConnectionString("Shop")'
CONTEXT = f"builder.Services.AddDbContext<Shop>(o => o.UseNpgsql({SHOP}));"


def read(code, env=None, **files):
    project = {"shop.csproj": '<PackageReference Include="Npgsql" Version="9.0.1" />'}
    program = "var builder = WebApplication.CreateBuilder(args);\n" + code
    files = project | {"Program.cs": program, "appsettings.json": SETTINGS} | files
    return [
        (p.address.host, figure(p.size)) for p in reading_of(files, env, "dotnet shop.dll").pools
    ]


@pytest.mark.parametrize(
    ("code", "size"),
    [
        (CONTEXT, "20"),
        (CONTEXT + CONTEXT.replace("<Shop>", "<Audit>"), "20"),
        (f"var s = {SHOP} ?? throw new Exception(); NpgsqlDataSource.Create(s);", "20"),
        ('NpgsqlDataSource.Create(builder.Configuration["ConnectionStrings:Shop"]);', "20"),
        ('NpgsqlDataSource.Create($"Host=db;Database={Name()};");', "100"),
        (
            f"var b = new NpgsqlConnectionStringBuilder({SHOP}) {{ MaxPoolSize = 9 }};"
            "NpgsqlDataSource.Create(b.ConnectionString);",
            "9",
        ),
        (
            f"var b = new NpgsqlConnectionStringBuilder({SHOP});"
            'b.MaxPoolSize = builder.Configuration.GetValue<int>("Db:Size", 3);'
            "NpgsqlDataSource.Create(b.ToString());",
            "7",
        ),
        (
            "var n = 5; int.TryParse(args[0], out n);"
            f"var b = new NpgsqlConnectionStringBuilder({SHOP});"
            "b.MaxPoolSize = n; NpgsqlDataSource.Create(b.ToString());",
            "?",
        ),
        ("builder.AddShopDatabase();", "20~"),
    ],
)
def test_sizes(code, size):
    assert read(code) == [("db", size)]


def test_a_variable_beats_the_environment_s_file_which_beats_the_shared_one():
    own = {"appsettings.Production.json": '{"connectionStrings": {"shop": "Host=a;Database=s"}}'}
    assert read(CONTEXT, **own) == [("a", "100")]
    variable = {"ConnectionStrings__Shop": "Host=b;Database=s;MaxPoolSize=4"}
    assert read(CONTEXT, variable, **own) == [("b", "4")]


def test_settings_that_cannot_be_read_are_reported():
    files = {"a.csproj": "Npgsql", "Program.cs": CONTEXT, "appsettings.json": '{"a": ['}
    reading = reading_of(files, {}, "dotnet a.dll")
    assert "appsettings.json was not checked" in reading.problems[0].message
    assert not reading.pools[0].size.is_known


def test_a_bound_object_holds_the_settings_that_its_properties_spell():
    code = (
        "var all = new Options(); builder.Configuration.Bind(all);"
        "NpgsqlDataSource.Create(all.ConnectionStrings.Shop);"
    )
    assert read(code) == [("db", "20~")]


def test_an_emoji_that_is_spelt_as_escapes_changes_nothing():
    escaped = SETTINGS.replace('"Db"', '"Hello": "\\ud83d\\udc4b", "Db"')
    assert read(CONTEXT, **{"appsettings.json": escaped}) == [("db", "20")]


@pytest.mark.parametrize(
    ("code", "env", "size"),
    [
        ('var o = builder.Configuration.GetSection("Db").Get<Db>();', {}, "7~"),
        ('var o = builder.Configuration.GetSection("Db").Get<Db>();', {"Db__Size": "9"}, "9~"),
        ('var o = new Db(); builder.Configuration.GetSection("Db").Bind(o);', {}, "7~"),
        ('var o = builder.Configuration.GetSection("Other").Get<Other>();', {}, "20~"),
    ],
)
def test_an_options_class_holds_its_sections_numbers(code, env, size):
    code += 'var s = new NpgsqlConnectionStringBuilder { Host = "pg", MaxPoolSize = o.Size };'
    found = read(f"{code} NpgsqlDataSource.Create(s.ConnectionString);", env)
    assert [each for _, each in found] == [size]
