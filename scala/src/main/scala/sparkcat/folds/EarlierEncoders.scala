package sparkcat.folds

import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, AttributeSet, Literal}
import org.apache.spark.sql.catalyst.plans.logical.{Filter, LogicalPlan, Project, SubqueryAlias}

import sparkcat.plan.{Fence, Frames, Relations}
import sparkcat.shim.Spark

/** Looks through what the earlier encoders of a Pipeline have put on a frame. */
private object EarlierEncoders {

  def existIn(rows: DataFrame): Boolean = Frames.withCaches(rows).exists { node =>
    Relations.isNumbered(node) || node.expressions.exists(_.exists(FoldKernels.areCalledBy))
  }

  /** The rows with null in these columns, and without the layers that add only them. */
  def blanked(rows: DataFrame, columns: Seq[Int]): DataFrame = {
    val plan = Frames.withCaches(rows)
    val blank = columns.map(plan.output).toSet
    val read = AttributeSet(plan.output.filterNot(blank))
    val base = Iterator
      .iterate(plan)(_.children.head)
      .dropWhile(node =>
        (node.isInstanceOf[Project] || Fence.is(node)) && read.subsetOf(
          node.children.head.outputSet))
      .next()
    val output =
      plan.output.map(c => if (blank(c)) Alias(Literal(null, c.dataType), c.name)() else c)
    Spark.frame(rows.sparkSession, Project(output, base))
  }

  /** The rows with, as a last column, the number that one of them gave each. */
  def numbered(rows: DataFrame): Option[DataFrame] = {
    val plan = Frames.withCaches(rows)
    for {
      number <- plan.find(Relations.isNumbered).map(_.output.last)
      lifted <- lift(plan, number)
    } yield Spark.frame(rows.sparkSession, Project(plan.output :+ number, lifted))
  }

  private def lift(node: LogicalPlan, number: Attribute): Option[LogicalPlan] = node match {
    case _ if node.outputSet.contains(number) => Some(node)
    case project: Project =>
      lift(project.child, number).map(Project(project.projectList :+ number, _))
    case _ if node.isInstanceOf[Filter] || node.isInstanceOf[SubqueryAlias] || Fence.is(node) =>
      lift(node.children.head, number).map(below => node.withNewChildren(Seq(below)))
    case _ => None
  }
}
