package io.orrery.deploy;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns a failure into one line on standard error, and an exit code. */
final class ErrorLine {
  private ErrorLine() {}

  static int onBadUsage(ParameterException failure, String[] arguments) {
    CommandLine command = failure.getCommandLine();
    String problem = describe(failure);
    // A misspelled option is the cause of a missing one.
    List<String> unmatched =
        failure instanceof UnmatchedArgumentException unknown
            ? unknown.getUnmatched()
            : command.getUnmatchedArguments();
    if (!unmatched.isEmpty()) {
      // Only the first word is repeated: what follows a misspelled option may be a key.
      problem = describeUnknown(unmatched.get(0).replaceFirst("=.*", ""), command);
    }
    if (problem.equals("Missing required subcommand") && command.getParent() != null) {
      problem = "Expected one of " + String.join(", ", command.getSubcommands().keySet());
    }
    print(command, problem + " (see '" + command.getCommandSpec().qualifiedName() + " --help')");
    return ExitCode.USAGE;
  }

  static int onFailure(Exception failure, CommandLine command, ParseResult parsed) {
    LoggerFactory.getLogger(ErrorLine.class).debug("The command failed", failure);
    print(command, describe(failure));
    return command.getCommandSpec().exitCodeOnExecutionException();
  }

  private static String describeUnknown(String word, CommandLine command) {
    boolean option = word.startsWith("-");
    Set<String> known =
        option ? command.getCommandSpec().optionsMap().keySet() : command.getSubcommands().keySet();
    String kind =
        option ? "Unknown option " : known.isEmpty() ? "Unexpected argument " : "Unknown command ";
    return kind
        + word
        + Suggestion.among(known, word).map(meant -> "; did you mean " + meant + "?").orElse("");
  }

  private static String describe(Throwable failure) {
    boolean wrapper =
        failure instanceof CompletionException
            || failure instanceof ExecutionException
            || failure instanceof UncheckedIOException;
    if (wrapper && failure.getCause() != null) {
      return describe(failure.getCause());
    }
    // The messages of these three are a bare path.
    if (failure instanceof NoSuchFileException) {
      return failure.getMessage() + ": no such file or folder";
    }
    if (failure instanceof AccessDeniedException) {
      return failure.getMessage() + ": permission denied";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return failure.getMessage() + ": a file of that name is in the way";
    }
    return failure.getMessage() == null ? failure.toString() : failure.getMessage();
  }

  private static void print(CommandLine command, String problem) {
    command.getErr().println("orrery: " + problem.strip().replaceAll("\\s*\\p{Cntrl}+\\s*", " "));
    command.getErr().flush();
  }
}
