package io.orrery.server.sdk;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** Each suite of the Java SDK runs in direct mode, the SDK's default, and here in gateway mode. */
@Tag("extended")
class JavaSdkGatewayTest {
  @BeforeAll
  static void chooseGatewayMode() {
    JavaSdk.gatewayMode = true;
  }

  @AfterAll
  static void restoreTheDefault() {
    JavaSdk.gatewayMode = false;
  }

  @Nested
  class Items extends JavaSdkTest {}

  @Nested
  class Queries extends JavaSdkQueryTest {}

  @Nested
  class Transactions extends JavaSdkTransactionsTest {}

  @Nested
  class ChangeFeed extends JavaSdkChangeFeedTest {}

  @Nested
  class Processor extends JavaSdkProcessorTest {}

  @Nested
  class Scripts extends JavaSdkScriptsTest {}

  @Nested
  class Elastic extends JavaSdkElasticTest {}

  @Nested
  class Regions extends JavaSdkRegionsTest {}

  @Nested
  class Isolation extends JavaSdkIsolationTest {}

  @Nested
  class Users extends JavaSdkUsersTest {}

  @Nested
  class MultiWrite extends JavaSdkMultiWriteTest {}
}
