package sparkcat

import java.nio.file.{Files, Paths}

import scala.jdk.CollectionConverters._

import org.scalatest.funsuite.AnyFunSuite
import org.scalatest.matchers.should.Matchers

class LayersSuite extends AnyFunSuite with Matchers {
  test("each package imports only those below it in the manual") {
    val manual = Files.readString(Paths.get("docs/architecture.md"))
    val layers = """(?m)^\| `([a-z]+)` \|""".r.findAllMatchIn(manual).map(_.group(1)).toSeq
    val root = Paths.get("scala/src/main/scala/sparkcat")
    root.toFile.listFiles
      .filter(_.isDirectory)
      .map(_.getName) should contain theSameElementsAs layers
    for (layer <- layers; file <- Files.list(root.resolve(layer)).iterator.asScala) {
      val imports = """import sparkcat\.(\w+)""".r.findAllMatchIn(Files.readString(file))
      val below = layers.dropWhile(_ != layer)
      withClue(file)(imports.map(_.group(1)).filterNot(below.contains).toSeq shouldBe empty)
    }
  }
}
