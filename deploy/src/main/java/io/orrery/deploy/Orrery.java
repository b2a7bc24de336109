package io.orrery.deploy;

import io.orrery.deploy.chaos.ChaosCommand;
import io.orrery.deploy.chaos.ExperimentCommand;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.FailoverMode;
import io.orrery.server.config.Spellings;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.slf4j.bridge.SLF4JBridgeHandler;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;

/** The root command. A subcommand fails by throwing: its message becomes the one line shown. */
@Command(
    name = "orrery",
    description = "A multi-region document database that speaks Azure Cosmos DB's protocols.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Orrery.Version.class,
    synopsisSubcommandLabel = "COMMAND")
@Subcommands(
    all = {
      UpCommand.class,
      NodeCommand.class,
      StatusCommand.class,
      FailoverCommand.class,
      FaultCommand.class,
      ConfigureCommand.class,
      RegionCommand.class,
      DrainCommand.class,
      ThroughputCommand.class,
      SplitCommand.class,
      ConflictsCommand.class,
      VerifyCommand.class,
      KeysCommand.class,
      AuditCommand.class,
      SecretsCommand.class,
      WarmUpCommand.class,
      DatabaseCommand.class,
      ContainerCommand.class,
      ItemCommand.class,
      ImportCommand.class,
      ExportCommand.class,
      CopyCommand.class,
      BackupCommand.class,
      RestoreCommand.class,
      TopCommand.class,
      QueryCommand.class,
      ChaosCommand.class,
      ExperimentCommand.class,
      DemoCommand.class,
      BenchCommand.class,
      CompletionCommand.class,
      CommandLine.HelpCommand.class,
    })
public final class Orrery {
  private Orrery() {}

  public static void main(String[] arguments) {
    // gRPC logs through java.util.logging.
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    System.exit(commandLine(arguments).execute(arguments));
  }

  /**
   * Returns the command as {@link #main} runs it, for a caller that redirects its output. It may
   * lack the subcommands that these arguments do not need.
   */
  public static CommandLine commandLine(String... arguments) {
    CommandLine root = new CommandLine(new Orrery());
    needed(arguments.length == 0 ? "" : arguments[0]).forEach(root::addSubcommand);
    return Examples.addTo(root)
        .registerConverter(Duration.class, converter(Spellings::duration))
        .registerConverter(ConsistencyLevel.class, converter(Spellings::level))
        .registerConverter(FailoverMode.class, converter(Spellings::failoverMode))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(ErrorLine::onBadUsage)
        .setExecutionExceptionHandler(ErrorLine::onFailure);
  }

  private static List<Class<?>> needed(String word) {
    List<Class<?>> all = List.of(Orrery.class.getAnnotation(Subcommands.class).all());
    if (word.equals("help") || word.equals("completion")) {
      return all;
    }
    return all.stream()
        .filter(command -> command.getAnnotation(Command.class).name().equals(word))
        .findFirst()
        .map(List::<Class<?>>of)
        .orElse(all);
  }

  private static <T> ITypeConverter<T> converter(Function<String, T> parser) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    };
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Orrery.class.getPackage().getImplementationVersion();
      return new String[] {"orrery " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
