package sparkcat.tabular

import com.fasterxml.jackson.databind.JsonNode
import org.apache.spark.sql.types.DataType

import sparkcat.keys.Input
import sparkcat.util.Json

/** A category: one source or a combination, of which at most `maxCategories` keys are kept. */
private[sparkcat] final case class Category(sources: Seq[Int], maxCategories: Int = Int.MaxValue)

/** What became of a column or a combination, and why. */
private[sparkcat] final case class Note(input: String, role: String, reason: String)

/**
 * What a TableEncoder's vector is made of, in its order. A model's inputs are the categories and then
 * the numbers.
 *
 * @param numbers each number's source, and whether a missing one is flagged
 * @param vectors each vector's column and size
 */
private[sparkcat] final case class Layout(
    sources: IndexedSeq[Source],
    categories: Seq[Category],
    numbers: Seq[(Int, Boolean)],
    vectors: Seq[(String, Int)],
    notes: Seq[Note]) {

  def nameOf(category: Category): String = category.sources.map(sources(_).name) match {
    case Seq(only) => only
    case several => several.mkString("(", ", ", ")")
  }

  /** The categories in a frame, given each source there. */
  def keys(input: Int => Input, cleanText: Boolean): Seq[Input] = categories.map { category =>
    val parts = category.sources.map(input)
    (if (parts.size == 1) parts.head else Input.combination(nameOf(category), parts))
      .cleaned(cleanText)
  }

  def json: String = Json.write(
    Json.obj(
      "sources" -> sources.map(source =>
        Json.obj(
          "name" -> source.name,
          "column" -> source.column,
          "type" -> Json.parse(source.dataType.json),
          "unit" -> source.unit)),
      "categories" -> categories.map(category =>
        Json.obj("sources" -> category.sources, "maxCategories" -> category.maxCategories)),
      "numbers" -> numbers.map { case (source, flagged) =>
        Json.obj("source" -> source, "flagged" -> flagged)
      },
      "vectors" -> vectors.map { case (column, size) =>
        Json.obj("column" -> column, "size" -> size)
      },
      "notes" -> notes.map(note => Seq(note.input, note.role, note.reason))
    ))
}

private[sparkcat] object Layout {
  def parse(json: String): Layout = {
    val root = Json.parse(json)
    def each[A](name: String)(read: JsonNode => A) =
      Json.items(root.required(name)).map(read).toVector
    Layout(
      each("sources") { node =>
        val unit = Option.when(node.hasNonNull("unit"))(node.get("unit").asText)
        Source(
          node.required("name").asText,
          node.required("column").asText,
          DataType.fromJson(node.required("type").toString),
          unit)
      },
      each("categories")(node =>
        Category(
          Json.items(node.required("sources")).map(_.asInt),
          node.required("maxCategories").asInt)),
      each("numbers")(node => (node.required("source").asInt, node.required("flagged").asBoolean)),
      each("vectors")(node => (node.required("column").asText, node.required("size").asInt)),
      each("notes")(node => Note(node.get(0).asText, node.get(1).asText, node.get(2).asText))
    )
  }
}
