package io.orrery.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.proto.catalog.NodeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeFolderTest {
  @TempDir Path folder;
  private Path file;
  private long incarnation;

  @BeforeEach
  void create() throws IOException {
    NodeFolder node = new NodeFolder(folder, "west-1");
    Files.createDirectories(node.replica(3));
    node.save(Catalog.EMPTY, 3);
    incarnation = node.incarnation();
    file = folder.resolve("node");
  }

  @Test
  void remembersWhoTheNodeIsAndWhatItHasCreated() throws IOException {
    NodeFolder reopened = new NodeFolder(folder, "west-1");

    assertThat(reopened.incarnation()).isEqualTo(incarnation);
    assertThat(reopened.createdThrough()).isEqualTo(3);
  }

  @Test
  void refusesTheFolderOfAnotherNode() throws IOException {
    assertRefused("west-2", "belongs to the node west-1, not west-2");
  }

  @Test
  void refusesANewerFormat() throws IOException {
    ChecksummedFile.write(file, NodeFile.newBuilder().setFormat(2).build().toByteArray());

    assertRefused("west-1", "was written by a newer Orrery: it has format 2");
  }

  @Test
  void refusesAFileWithAnyByteChangedOrCutShortAnywhere() throws IOException {
    byte[] sound = Files.readAllBytes(file);
    for (int i = 0; i < sound.length; i++) {
      byte[] changed = sound.clone();
      changed[i] ^= 1;
      for (byte[] damaged : List.of(changed, Arrays.copyOf(sound, i))) {
        Files.write(file, damaged);
        assertRefused("west-1", "is damaged");
      }
    }
  }

  @Test
  void refusesReplicasWithoutTheirNodeFile() throws IOException {
    Files.delete(file);

    assertRefused("west-1", "is missing");
  }

  private void assertRefused(String name, String why) throws IOException {
    List<String> before = contents();

    assertThatThrownBy(() -> new NodeFolder(folder, name))
        .isInstanceOf(IOException.class)
        .hasMessageStartingWith(file + " " + why);

    assertThat(contents()).isEqualTo(before);
  }

  private List<String> contents() throws IOException {
    List<String> contents = new ArrayList<>();
    try (Stream<Path> tree = Files.walk(folder)) {
      for (Path path : tree.sorted().toList()) {
        contents.add(
            path + (Files.isDirectory(path) ? "" : Arrays.toString(Files.readAllBytes(path))));
      }
    }
    return contents;
  }
}
