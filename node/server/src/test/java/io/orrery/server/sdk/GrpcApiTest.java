package io.orrery.server.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.orrery.model.PartitionKeys;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.WriteItem;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The gRPC service without Orrery's client in between. */
class GrpcApiTest {
  private static final Request READ_ACCOUNT =
      Request.newBuilder().setReadAccount(Nothing.getDefaultInstance()).build();

  private static TestAccount account;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.oneNode(folder);
  }

  @AfterAll
  static void stop() throws Exception {
    account.close();
  }

  @Test
  void refusesAStreamSignedWithAnotherKey() throws Exception {
    try (GrpcCaller caller = new GrpcCaller(account, "d3Jvbmc=")) {
      assertThatThrownBy(() -> caller.call(READ_ACCOUNT))
          .satisfies(
              e ->
                  assertThat(Status.fromThrowable(e).getCode())
                      .isEqualTo(Status.Code.UNAUTHENTICATED));
    }
  }

  @Test
  void givesEachRegionsEndpoint() throws Exception {
    try (GrpcCaller caller = new GrpcCaller(account, account.key())) {
      assertThat(caller.call(READ_ACCOUNT).getAccount().getRegionsList())
          .singleElement()
          .satisfies(region -> assertThat(region.getEndpoint()).isEqualTo(account.endpoint()));
    }
  }

  @Test
  void answersEveryCallOfAStreamThatOutrunsItsLimits() throws Exception {
    try (GrpcCaller caller = new GrpcCaller(account, account.key())) {
      Target.Builder target = Target.newBuilder();
      caller.call(Request.newBuilder().setDatabase(create("{\"id\":\"d\"}")).build());
      String container = "{\"id\":\"c\",\"partitionKey\":{\"paths\":[\"/k\"]}}";
      target.setDatabase("d");
      caller.call(Request.newBuilder().setTarget(target).setContainer(create(container)).build());
      target.setContainer("c");
      caller.call(upsert(target, "{\"id\":\"big\",\"x\":\"" + "x".repeat(1 << 20) + "\"}").build());

      // The reads pass the limit on bytes, and the writes the limit on calls.
      RequestBatch.Builder batch = RequestBatch.newBuilder();
      for (int id = 0; id < 3_000; id++) {
        Request.Builder request = upsert(target, "{\"id\":\"" + id + "\"}").setCallId(id);
        if (id < 40) {
          request.getReadItemBuilder().setId("big").setKey(PartitionKeys.fromJson("[{}]"));
        }
        batch.addRequests(request);
      }
      List<Response> responses = caller.stream(batch.build(), batch.build()).join();
      assertThat(responses).map(Response::getStatus).containsOnly(200, 201);
      assertThat(responses.stream().map(Response::getCallId).sorted().toList())
          .isEqualTo(LongStream.range(0, 6_000).map(i -> i / 2).boxed().toList());
    }
  }

  private static ResourceOperation.Builder create(String json) {
    return ResourceOperation.newBuilder()
        .setKind(ResourceOperation.Kind.CREATE)
        .setBody(ByteString.copyFromUtf8(json));
  }

  private static Request.Builder upsert(Target.Builder target, String json) {
    return Request.newBuilder()
        .setTarget(target)
        .setWriteItem(
            WriteItem.newBuilder()
                .setKind(WriteItem.Kind.UPSERT)
                .setBody(ByteString.copyFromUtf8(json)));
  }
}
