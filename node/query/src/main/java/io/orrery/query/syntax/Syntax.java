package io.orrery.query.syntax;

import static io.orrery.model.OrreryException.badRequest;

import com.google.common.base.Ascii;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.orrery.model.OrreryException;
import io.orrery.query.QueryLimits;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** Parses queries, and remembers recent ones. */
public final class Syntax {
  private static final int CACHED_CHARS = 1 << 20;
  private static final int RULES_PER_LEVEL = 12;
  private static final int LONG_CHARS = 16 << 10;
  private static final Cache<String, Select> RECENT =
      CacheBuilder.newBuilder()
          .maximumWeight(CACHED_CHARS)
          .<String, Select>weigher((text, select) -> text.length())
          .build();

  private Syntax() {}

  public static Select parse(String text) {
    if (text.length() > QueryLimits.MAX_TEXT_CHARS) {
      throw badRequest("The query is longer than " + QueryLimits.MAX_TEXT_CHARS + " characters.");
    }
    Select select = RECENT.getIfPresent(text);
    if (select == null) {
      select = text.length() <= LONG_CHARS ? build(text) : buildAlone(text);
      RECENT.put(text, select);
    }
    return select;
  }

  static OrreryException tooDeep() {
    return badRequest("The query nests more than " + QueryLimits.MAX_DEPTH + " levels deep.");
  }

  static OrreryException error(Token token) {
    String near =
        token.getType() == Token.EOF
            ? "the query ends too soon"
            : "incorrect syntax near '" + Ascii.truncate(token.getText(), 40, "...") + "'";
    return badRequest(
        "Syntax error at line "
            + token.getLine()
            + ", column "
            + (token.getCharPositionInLine() + 1)
            + ": "
            + near
            + ".");
  }

  /** The longest query takes 50 MB to parse, which every thread must not do at once. */
  private static synchronized Select buildAlone(String text) {
    return build(text);
  }

  private static Select build(String text) {
    return new TreeBuilder().select(statement(text).select());
  }

  private static SqlParser.StatementContext statement(String text) {
    SqlParser parser =
        new BoundedParser(new CommonTokenStream(new SqlLexer(CharStreams.fromString(text))));
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
    try {
      return parser.statement();
    } catch (ParseCancellationException e) {
      throw error(
          e.getCause() instanceof RecognitionException cause
              ? cause.getOffendingToken()
              : parser.getCurrentToken());
    }
  }

  /** Gives up before the stack or the heap does. */
  private static final class BoundedParser extends SqlParser {
    BoundedParser(TokenStream tokens) {
      super(tokens);
    }

    @Override
    public void enterRule(ParserRuleContext context, int state, int rule) {
      super.enterRule(context, state, rule);
      if (rule == RULE_negation || rule == RULE_select) {
        checkDepth(context);
      }
    }

    @Override
    public void enterRecursionRule(ParserRuleContext context, int state, int rule, int precedence) {
      super.enterRecursionRule(context, state, rule, precedence);
      checkDepth(context);
    }

    @Override
    public Token consume() {
      if (getCurrentToken().getTokenIndex() >= QueryLimits.MAX_TOKENS) {
        throw badRequest(
            "The query has more than "
                + QueryLimits.MAX_TOKENS
                + " tokens. Pass long lists as parameters.");
      }
      return super.consume();
    }

    private static void checkDepth(ParserRuleContext context) {
      if (context.depth() > QueryLimits.MAX_DEPTH * RULES_PER_LEVEL) {
        throw tooDeep();
      }
    }
  }
}
