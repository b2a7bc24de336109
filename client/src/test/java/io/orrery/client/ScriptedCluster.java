package io.orrery.client;

import io.netty.handler.ssl.util.SelfSignedCertificate;
import io.orrery.proto.KeySignature;
import io.orrery.proto.api.Account;
import io.orrery.proto.api.AccountRegion;
import io.orrery.proto.api.Policy;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An account endpoint and two regions, made afresh for each test. */
@SuppressWarnings("deprecation")
final class ScriptedCluster implements BeforeEachCallback, AfterEachCallback {
  static final String KEY = "c2NyaXB0ZWQga2V5";
  static final KeySignature SIGNATURE = new KeySignature(KEY);
  static final SelfSignedCertificate CERTIFICATE = certificate();

  ScriptedEndpoint front;
  ScriptedEndpoint west;
  ScriptedEndpoint east;

  /** The write region first. */
  volatile List<String> serving = List.of("west", "east");

  volatile boolean multiWrite;

  private final List<OrreryClient> clients = new ArrayList<>();

  @Override
  public void beforeEach(ExtensionContext context) throws Exception {
    front = new ScriptedEndpoint("front", this);
    west = new ScriptedEndpoint("west", this);
    east = new ScriptedEndpoint("east", this);
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    clients.forEach(OrreryClient::close);
    front.stop();
    west.stop();
    east.stop();
  }

  OrreryClient.Builder builder() {
    return OrreryClient.builder()
        .endpoint(front.url())
        .key(KEY)
        .caCertificate(CERTIFICATE.certificate().toPath());
  }

  OrreryClient client(OrreryClient.Builder builder) {
    OrreryClient client = builder.build();
    clients.add(client);
    return client;
  }

  /** A container whose client has found the regions and is connected to them. */
  Container container(String... preferredRegions) {
    Container container = client(builder().preferredRegions(preferredRegions)).container("d", "c");
    for (String region : serving) {
      container.read("warm", Key.of("k")).region(region).execute();
    }
    west.received.clear();
    east.received.clear();
    return container;
  }

  Account account() {
    List<String> regions = serving;
    Account.Builder account =
        Account.newBuilder()
            .setWriteRegion(regions.get(0))
            .setPolicy(Policy.newBuilder().setMultiWrite(multiWrite));
    for (String name : regions) {
      String url = (name.equals("west") ? west : east).url();
      account.addRegions(AccountRegion.newBuilder().setName(name).setEndpoint(url));
    }
    return account.build();
  }

  private static SelfSignedCertificate certificate() {
    try {
      return new SelfSignedCertificate("localhost");
    } catch (CertificateException e) {
      throw new IllegalStateException(e);
    }
  }
}
