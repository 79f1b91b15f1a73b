import com.zaxxer.hikari.HikariConfig;

/** Prints, for each file, what HikariCP makes of it. */
public class Effective {
  public static void main(String[] paths) {
    for (String path : paths) {
      try {
        HikariConfig config = new HikariConfig(path);
        config.validate();
        System.out.println(config.getMaximumPoolSize() + " " + config.getConnectionTimeout()
            + " " + config.getMaxLifetime());
      } catch (RuntimeException refusal) {
        System.out.println("refused");
      }
    }
  }
}
