package sparkcat.folds

import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, AttributeSet, Literal}
import org.apache.spark.sql.catalyst.plans.logical.{Filter, LogicalPlan, Project, SubqueryAlias}
import org.apache.spark.sql.types.LongType
import org.apache.spark.sql.{Column, DataFrame, Dataset}

import sparkcat.plan.{Fence, Frames, Relations}
import sparkcat.scan.{Field, Scan}
import sparkcat.shim.Spark

/**
 * The rows of a training frame, such that each pass finds the same values in the `needed` fields.
 * They are read from their source where that can be, and stored where it cannot.
 */
private[sparkcat] final class SettledRows(original: Dataset[_], needed: Seq[Field]) {
  private val width = original.schema.size
  private val source = Sources.frozen(original)

  /** The frame's columns, then perhaps a number that tells its rows apart. */
  private var rows = source
  private var layout: Option[FixedLayout] = None
  private var stored: Option[StoredRows] = None
  private var unsteady: Seq[Int] = Nil

  unsteadyAmongOthers(inOrder = false) match {
    case Some(columns) if !Frames.withCaches(source).exists(Sources.takesSnapshotInPlanning) =>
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
  private[folds] def steadyColumns: Seq[Field] =
    (0 until width).diff(unsteady).map(i => Field(Seq(i), original.schema(i).dataType))

  /** A number that tells the rows apart. The rows may have to be stored for it. */
  private[folds] def number(): Field = {
    if (rows.schema.size == width)
      numberedEarlier(Frames.withCaches(source)) match {
        case Some(plan) => rows = Spark.frame(source.sparkSession, plan)
        case None => fixOrStore()
      }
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

  private def unsteadyAmongOthers(inOrder: Boolean): Option[Seq[Int]] = Steadiness
    .unsteadyColumns(source, inOrder)
    .filterNot(columns => needed.exists(field => columns.contains(field.path.head)))

  private def fixOrStore(): Unit = unsteadyAmongOthers(inOrder = true) match {
    case Some(columns) =>
      layout = Some(new FixedLayout(source, columns))
      rows = layout.get.numbered
      unsteady = columns
    case None =>
      stored = Some(new StoredRows(source))
      rows = stored.get.numbered
      unsteady = Nil
  }

  /** Without the layers that add only unsteady columns: each encoder would plan all those before it. */
  private def steadyRows: DataFrame = if (unsteady.isEmpty) rows
  else {
    val plan = Frames.withCaches(rows)
    val blank = unsteady.map(plan.output).toSet
    val read = AttributeSet(plan.output.filterNot(blank))
    val base = Iterator
      .iterate(plan)(_.children.head)
      .dropWhile(node =>
        (node.isInstanceOf[Project] || Fence.is(node)) && read.subsetOf(
          node.children.head.outputSet))
      .next()
    val columns =
      plan.output.map(c => if (blank(c)) Alias(Literal(null, c.dataType), c.name)() else c)
    Spark.frame(rows.sparkSession, Project(columns, base))
  }

  /** The plan with, as a last column, the number that an earlier encoder gave its rows. */
  private def numberedEarlier(plan: LogicalPlan): Option[LogicalPlan] = {
    def lift(node: LogicalPlan, number: Attribute): Option[LogicalPlan] = node match {
      case _ if node.outputSet.contains(number) => Some(node)
      case Project(columns, child) => lift(child, number).map(Project(columns :+ number, _))
      case _ if node.isInstanceOf[Filter] || node.isInstanceOf[SubqueryAlias] || Fence.is(node) =>
        lift(node.children.head, number).map(below => node.withNewChildren(Seq(below)))
      case _ => None
    }
    for {
      number <- plan.find(Relations.isNumbered).map(_.output.last)
      lifted <- lift(plan, number)
    } yield Project(plan.output :+ number, lifted)
  }
}
