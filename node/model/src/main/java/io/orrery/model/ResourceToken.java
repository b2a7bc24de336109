package io.orrery.model;

import static io.orrery.model.OrreryException.unauthorized;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.orrery.proto.api.KeySlot;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names one version of a permission, until a time. It is signed with the key that asked for it, so
 * that revoking a key also revokes the tokens that were got with it.
 *
 * @param user the user's number
 * @param permission the permission's number
 * @param expires in epoch seconds
 */
public record ResourceToken(int user, int permission, long version, long expires) {
  static final String TYPE = "type=resource&";

  private static final String PREFIX = TYPE + "ver=1&sig=";

  /** Only the two read-write slots sign tokens. */
  private static final Pattern FORM =
      Pattern.compile(
          PREFIX + "(([01])\\.(\\d{1,9})\\.(\\d{1,9})\\.(\\d{1,18})\\.(\\d{1,12}))\\.([\\w-]{43})");

  public String sign(Keyring account, AccountKey key) {
    String claims =
        key.slot().getNumber() + "." + user + "." + permission + "." + version + "." + expires;
    return PREFIX + claims + "." + signature(account, key, claims);
  }

  /** Throws a 401, which does not quote the token, unless one of the keys signed it. */
  static Principal verify(Keyring account, String text) {
    Matcher token = FORM.matcher(text);
    if (!token.matches()) {
      throw unauthorized("The resource token is malformed. Send a permission's _token as it is.");
    }
    AccountKey key = account.in(token.group(2).equals("0") ? KeySlot.PRIMARY : KeySlot.SECONDARY);
    if (key == null
        || !MessageDigest.isEqual(
            signature(account, key, token.group(1)).getBytes(US_ASCII),
            token.group(7).getBytes(US_ASCII))) {
      throw unauthorized(
          "The resource token is not this account's, or the key that issued it has been revoked.");
    }
    return new Principal(
        key,
        new ResourceToken(
            Integer.parseInt(token.group(3)),
            Integer.parseInt(token.group(4)),
            Long.parseLong(token.group(5)),
            Long.parseLong(token.group(6))));
  }

  /** No request is accepted without a date, so this can never pass for a request's signature. */
  private static String signature(Keyring account, AccountKey key, String claims) {
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString(key.signature().sign("token", account.accountId(), claims, "", ""));
  }
}
