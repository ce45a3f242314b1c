package sparkcat.params

import org.apache.spark.sql.types.{DataType, StructType}

import sparkcat.keys.Input
import sparkcat.plan.Frames

/** Finds what an input's name means: a column, else a combination, else a nested field. */
private[sparkcat] final class InputNames(schema: StructType) {
  import InputNames._

  private val fold = folding
  private val columns = schema.indices.groupBy(i => fold(schema(i).name))

  def exists(column: String): Boolean = columns.contains(fold(column))

  def resolve(name: String, param: String): Input = name match {
    case Parenthesized(parts) if !exists(name) =>
      Input.combination(name, split(parts, ',').map(part => single(part.trim, param)))
    case _ => single(name, param)
  }

  private def single(name: String, param: String): Input = {
    val steps = if (exists(name)) Seq(name) else split(name, '.').map(unquote)
    val (path, dataType) = steps.foldLeft((Seq.empty[Int], schema: DataType)) {
      case ((path, struct: StructType), step) =>
        val matches =
          if (path.isEmpty) columns.getOrElse(fold(step), Nil)
          else struct.indices.filter(i => fold(struct(i).name) == fold(step))
        if (matches.size > 1)
          throw new IllegalArgumentException(
            s"$param names '$name', and the frame has ${matches.size} such columns. Rename or drop the others.")
        val index = matches.headOption.getOrElse(notFound(name, param))
        (path :+ index, struct(index).dataType)
      case _ => notFound(name, param)
    }
    Input.at(name, path, dataType)
  }

  private def notFound(name: String, param: String): Nothing = throw new IllegalArgumentException(
    s"$param names '$name', but the frame has no such column or nested field. Its columns are " +
      schema.fieldNames.take(40).mkString("'", "', '", if (schema.size > 40) "', ..." else "'."))
}

private[sparkcat] object InputNames {
  private val Parenthesized = """(?s)\((.*)\)""".r
  private val Quoted = """(?s)`(.*)`""".r

  /** Maps names that Spark takes for the same to one string. */
  def folding: String => String =
    if (Frames.caseSensitive) identity else _.toLowerCase(java.util.Locale.ROOT)

  def distinct(inputCols: Seq[String]): Seq[String] = {
    if (inputCols.isEmpty) throw new IllegalArgumentException("inputCols is empty. Name a column.")
    for (name <- inputCols.diff(inputCols.distinct).headOption)
      throw new IllegalArgumentException(s"inputCols names '$name' twice. List each input once.")
    inputCols
  }

  /** The position of `name` among `names`, for a Param or method that refers to an input. */
  def position(name: String, names: Seq[String], referrer: String): Int = {
    val fold = folding
    val index =
      if (names.contains(name)) names.indexOf(name) else names.map(fold).indexOf(fold(name))
    if (index < 0)
      throw new IllegalArgumentException(
        s"$referrer names '$name', which is not an input. Use one of ${names.mkString("'", "', '", "'")}.")
    index
  }

  /** Splits at separators outside backticks. */
  private def split(text: String, separator: Char): Seq[String] = {
    val quoted = text.scanLeft(false)((inside, char) => inside != (char == '`'))
    val cuts = text.indices.filter(i => text(i) == separator && !quoted(i))
    (-1 +: cuts).zip(cuts :+ text.length).map { case (from, to) => text.substring(from + 1, to) }
  }

  private def unquote(step: String): String = step match {
    case Quoted(name) => name.replace("``", "`")
    case _ => step
  }
}
