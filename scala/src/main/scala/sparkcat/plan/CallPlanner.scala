package sparkcat.plan

import scala.annotation.tailrec

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{Filter, Generate, LogicalPlan, Project}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan}

import sparkcat.scan.FastPaths

/**
 * Plans our calls for speed alone. By now nothing can move, so fences go; and where keys come from
 * column batches, they are coded there.
 */
private object CallPlanner {
  private val LeftToSpark = TreeNodeTag[Unit]("sparkcat_left_to_spark")

  def apply(plan: LogicalPlan, planLater: LogicalPlan => SparkPlan): Option[SparkPlan] =
    plan match {
      case fence: Generate if Fence.is(fence) && applies(plan) =>
        val witness = fence.generatorOutput.head
        val constant = Alias(Literal(0), witness.name)(witness.exprId)
        Some(ProjectExec(fence.requiredChildOutput :+ constant, planLater(fence.child)))
      case project: Project if hasCalls(plan) && applies(plan) => Some(planned(project.copy()))
      case filter: Filter if hasCalls(plan) && applies(plan) => Some(planned(filter.copy()))
      case _ => None
    }

  private def hasCalls(plan: LogicalPlan): Boolean =
    plan.getTagValue(LeftToSpark).isEmpty && plan.expressions.exists(KernelCall.isIn)

  /** A columnar rule belongs to an accelerator, which has its own scans and batches. */
  private def applies(plan: LogicalPlan): Boolean = !plan.isStreaming && FastPaths.enabled &&
    SparkSession.getActiveSession.exists(_.sessionState.columnarRules.isEmpty)

  /** Through all of the session's strategies, as Delta's is what removes deleted rows. */
  private def planned(copy: LogicalPlan): SparkPlan = {
    copy.setTagValue(LeftToSpark, ())
    val plan = SparkSession.active.sessionState.planner.plan(copy).next() match {
      case project: ProjectExec => merged(project)
      case other => other
    }
    BatchCodes.below(plan).getOrElse(plan)
  }

  /** Joins the projections that fences kept apart: on wide rows each would copy every column. */
  @tailrec
  private def merged(outer: ProjectExec): ProjectExec = outer.child match {
    case inner: ProjectExec if inner.projectList.forall(_.deterministic) =>
      val aliases = inner.projectList.collect { case alias: Alias =>
        alias.exprId -> alias.child
      }.toMap
      val reads = outer.projectList.flatMap(_.collect { case column: Attribute => column.exprId })
      if (reads.diff(reads.distinct).exists(aliases.get(_).exists(_.children.nonEmpty))) outer
      else {
        def inlined(expression: Expression) = expression.transformUp { case column: Attribute =>
          aliases.getOrElse(column.exprId, column)
        }
        val columns = outer.projectList.map {
          case column: Attribute if aliases.contains(column.exprId) =>
            Alias(inlined(column), column.name)(
              column.exprId,
              column.qualifier,
              Some(column.metadata))
          case other => inlined(other).asInstanceOf[NamedExpression]
        }
        merged(ProjectExec(columns, inner.child))
      }
    case _ => outer
  }
}
