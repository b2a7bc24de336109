package io.orrery.server.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.orrery.proto.KeySignature;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** One direct-mode connection, on which a test can send what no SDK would. */
final class RntbdClient implements AutoCloseable {
  static final int ITEM = 3;
  static final int CREATE = 1;
  static final int READ = 3;

  /** The size of each type of token that has a fixed one, by its code. */
  private static final Map<Integer, Integer> SIZES = Map.of(0, 1, 2, 4, 5, 8, 14, 8);

  record Answer(int status, int subStatus, int requestId, String body) {}

  private final Socket socket;
  private final KeySignature key;

  RntbdClient(TestAccount account) throws IOException, GeneralSecurityException {
    URI endpoint = URI.create(account.endpoint());
    socket = account.tls().getSocketFactory().createSocket(endpoint.getHost(), endpoint.getPort());
    socket.setSoTimeout(30_000);
    socket.setTcpNoDelay(true);
    key = new KeySignature(account.key());
    send(frame(0, 0, Map.of(), new byte[0]));
    take(take(Integer.BYTES).readIntLE() - Integer.BYTES);
  }

  /** The signed tokens of a request about an item whose id is its partition key. */
  Map<Integer, Object> tokens(int operation, String container, String id) {
    String date = KeySignature.date(Instant.now());
    String link = "dbs/" + JavaSdk.DATABASE + "/colls/" + container;
    Map<Integer, Object> tokens = new HashMap<>();
    tokens.put(
        0x01,
        operation == READ
            ? key.authorization("get", "docs", link + "/docs/" + id, date)
            : key.authorization("post", "docs", link, date));
    tokens.put(0x03, date);
    tokens.put(0x15, JavaSdk.DATABASE);
    tokens.put(0x16, container);
    tokens.put(0x17, id);
    tokens.put(0x2B, "[\"" + id + "\"]");
    tokens.put(0x4D, 1);
    return tokens;
  }

  /** A token's value is an integer, a string or bytes. */
  static byte[] frame(int resource, int operation, Map<Integer, Object> tokens, byte[] payload) {
    ByteBuf out = Unpooled.buffer().writeIntLE(0).writeShortLE(resource).writeShortLE(operation);
    out.writeZero(16);
    tokens.forEach(
        (id, value) -> {
          out.writeShortLE(id);
          if (value instanceof Integer number) {
            out.writeByte(2).writeIntLE(number);
          } else {
            byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
            out.writeByte(8).writeShortLE(bytes.length).writeBytes(bytes);
          }
        });
    out.writeShortLE(0x02).writeByte(0).writeBoolean(payload.length > 0);
    out.setIntLE(0, out.writerIndex());
    if (payload.length > 0) {
      out.writeIntLE(payload.length).writeBytes(payload);
    }
    return ByteBufUtil.getBytes(out);
  }

  Answer call(int operation, Map<Integer, Object> tokens, String body) throws IOException {
    send(frame(ITEM, operation, tokens, body.getBytes(UTF_8)));
    return receive();
  }

  void send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  /** Throws EOFException if the server has closed the connection. */
  Answer receive() throws IOException {
    ByteBuf head = take(take(Integer.BYTES).readIntLE() - Integer.BYTES);
    int status = head.readIntLE();
    head.skipBytes(16);
    Map<Integer, ByteBuf> tokens = new HashMap<>();
    while (head.isReadable()) {
      int id = head.readUnsignedShortLE();
      Integer size = SIZES.get((int) head.readByte());
      tokens.put(id, head.readSlice(size == null ? head.readUnsignedShortLE() : size));
    }
    return new Answer(
        status,
        tokens.containsKey(0x1C) ? tokens.get(0x1C).readIntLE() : 0,
        tokens.get(0x35).readIntLE(),
        tokens.get(0).readBoolean() ? take(take(Integer.BYTES).readIntLE()).toString(UTF_8) : "");
  }

  private ByteBuf take(int count) throws IOException {
    byte[] bytes = socket.getInputStream().readNBytes(count);
    if (bytes.length < count) {
      throw new EOFException();
    }
    return Unpooled.wrappedBuffer(bytes);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
