import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A real HikariCP pool, made from a properties file, that answers one command on each line. */
public class Probe {
    static HikariDataSource pool;
    static final List<Connection> held = new ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = commands.readLine()) != null; ) {
            String[] words = (line + " ").split(" ", 2);
            try {
                System.out.println("ok " + answer(words[0], words[1].trim()));
            } catch (SQLException | RuntimeException error) {
                System.out.println(("error " + error + " " + error.getCause()).replace('\n', ' '));
            }
        }
        System.exit(0);
    }

    static String answer(String command, String argument) throws SQLException {
        switch (command) {
            case "open":
                pool = new HikariDataSource(new HikariConfig(argument));
                return "";
            case "hold":
                held.add(pool.getConnection());
                return execute(held.get(held.size() - 1), "SELECT 1");
            case "run":
                return run(argument);
            case "request":
                new Thread(() -> {
                    try {
                        run(argument);
                    } catch (SQLException error) {
                        System.err.println(error);
                    }
                }).start();
                return "";
            case "waiting":
                return "" + pool.getHikariPoolMXBean().getThreadsAwaitingConnection();
            default:
                throw new IllegalArgumentException(command);
        }
    }

    static String run(String sql) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            return execute(connection, sql);
        }
    }

    static String execute(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet rows = statement.executeQuery()) {
            rows.next();
            return rows.getString(1);
        }
    }
}
