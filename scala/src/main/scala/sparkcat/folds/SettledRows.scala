package sparkcat.folds

import org.apache.spark.sql.types.LongType
import org.apache.spark.sql.{Column, DataFrame, Dataset}

import sparkcat.plan.{Frames, Relations}
import sparkcat.scan.{Field, OptionalPath, Scan}

/**
 * The rows of a training frame, such that each pass finds the same values in the `needed` fields.
 * They are read from their source where that can be, and stored where it cannot.
 */
private[sparkcat] final class SettledRows(original: Dataset[_], needed: Seq[Field]) {
  import SettledRows.analysis

  private val width = original.schema.size
  private val source = {
    // The user's own frame remembers what was cached when it was first planned.
    val fresh = original.select("*")
    analysis.attempt(Some(Sources.frozen(fresh))).getOrElse(fresh)
  }

  /** The frame's columns, then perhaps a number that tells its rows apart. */
  private var rows = source
  private var layout: Option[FixedLayout] = None
  private var stored: Option[StoredRows] = None
  private var unsteady: Seq[Int] = Nil

  unsteadyAmongOthers(inOrder = false) match {
    case Some(columns) if !Sources.repeatsOnlyInOneRdd(source) =>
      unsteady = columns
    case Some(columns) if unsteadyAmongOthers(inOrder = true).isEmpty =>
      unsteady = columns
      rows = Relations.kept(source, columns)
    case _ => fixOrStore()
  }

  def scan(fields: Seq[Field]): Scan = Scan(fields)(plan)

  private[folds] def plan(query: Dataset[_] => DataFrame): DataFrame =
    layout.fold(query(steadyRows))(_.plan(query))

  /** The frame's columns that are the same in each pass. */
  private[folds] def steadyColumns: Seq[Field] = fieldsAt((0 until width).diff(unsteady))

  /** The others, unless an earlier encoder has had a look at the rows and added its own. */
  private[folds] def unsteadyColumnsOfUser: Seq[Field] =
    if (unsteady.isEmpty || EarlierEncoders.existIn(source)) Nil else fieldsAt(unsteady)

  /** For a query whose result need not repeat. */
  private[folds] def planOnce(query: Dataset[_] => DataFrame): DataFrame = query(source)

  /** Makes all columns steady. */
  private[folds] def store(): Unit = {
    stored = Some(new StoredRows(source))
    rows = stored.get.numbered
    layout = None
    unsteady = Nil
  }

  /** A number that tells the rows apart. The rows may have to be stored for it. */
  private[folds] def number(): Field = {
    if (rows.schema.size == width)
      analysis.attempt(EarlierEncoders.numbered(source)).fold(fixOrStore())(rows = _)
    Field(Seq(width), LongType)
  }

  /** The frame's columns, then those that `outputs` makes of the rows and their `fold`. */
  private[folds] def extended(
      fold: Dataset[_] => Column,
      outputs: (Dataset[_], Column) => Seq[Column]): DataFrame = {
    def extend(frame: Dataset[_]): DataFrame = {
      val folded = Frames.select(frame, Frames.columns(frame) :+ fold(frame).as("sparkcat fold"))
      val columns = Frames.columns(folded)
      val (own, number) = columns.init.splitAt(width)
      Frames.select(folded, own ++ outputs(folded, columns.last) ++ number)
    }
    val all = layout.fold(extend(rows))(_.extended(extend))
    if (rows.schema.size == width) all else all.select(Frames.columns(all).init: _*)
  }

  def free(): Unit = stored.foreach(_.free())

  private def unsteadyAmongOthers(inOrder: Boolean): Option[Seq[Int]] = analysis
    .attempt(Steadiness.unsteadyColumns(source, inOrder))
    .filterNot(columns => needed.exists(field => columns.contains(field.path.head)))

  /** Else each encoder would plan all those before it, in each of its passes. */
  private def steadyRows: DataFrame = analysis
    .attempt(Option.when(unsteady.nonEmpty)(EarlierEncoders.blanked(rows, unsteady)))
    .getOrElse(rows)

  private def fixOrStore(): Unit = unsteadyAmongOthers(inOrder = true) match {
    case Some(columns) =>
      layout = Some(new FixedLayout(source, columns))
      rows = layout.get.numbered
      unsteady = columns
    case None => store()
  }

  private def fieldsAt(columns: Seq[Int]): Seq[Field] =
    columns.map(i => Field(Seq(i), original.schema(i).dataType))
}

private object SettledRows {

  /** Without it, all rows are stored. */
  val analysis: OptionalPath = new OptionalPath("analysis of plans")
}
