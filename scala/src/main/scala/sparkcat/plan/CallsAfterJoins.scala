package sparkcat.plan

import org.apache.spark.sql.catalyst.optimizer.CollapseProject
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.internal.SQLConf

/**
 * Moves calls that can fail above a later broadcast join, so that a row which it drops fails nothing.
 * Generated code waits that long by itself, but Spark generates none for wide rows.
 */
private object CallsAfterJoins {

  def apply(plan: LogicalPlan): LogicalPlan = plan.transformUp {
    case join: Join if !join.isStreaming =>
      sidesKeptWhole(join.joinType).view.flatMap(lifted(join, _)).headOption.getOrElse(join)
  }

  /** Those that are never filled with nulls. */
  private def sidesKeptWhole(joinType: JoinType): Seq[Int] = joinType match {
    case _: InnerLike => Seq(0, 1)
    case LeftOuter | LeftSemi | LeftAnti => Seq(0)
    case RightOuter => Seq(1)
    case _ => Nil
  }

  private def lifted(join: Join, side: Int): Option[LogicalPlan] = {
    val other = join.children(1 - side)
    def read = join.references -- other.outputSet
    val moved = Iterator
      .iterate(join.children(side))(_.children.head)
      .takeWhile(node => isMovable(node) && read.subsetOf(node.children.head.outputSet))
      .toList
      .reverse
      .dropWhile(!_.expressions.exists(KernelCall.canFailIn))
    for {
      rest <- moved.headOption.map(_.children.head)
      if isBroadcast(join, 1 - side) && rest.outputSet.intersect(other.outputSet).isEmpty
    } yield {
      val joined = join.withNewChildren(join.children.updated(side, rest))
      val passed = joined.output.filter(other.outputSet.contains)
      val top = moved.foldLeft(joined) {
        case (child, fence: Generate) => fence.copy(unrequiredChildIndex = Nil, child = child)
        case (child, project) => Project(project.asInstanceOf[Project].projectList ++ passed, child)
      }
      CollapseProject(Project(join.output, top))
    }
  }

  private def isMovable(node: LogicalPlan): Boolean =
    node.isInstanceOf[Project] && node.expressions.forall(_.deterministic) || Fence.is(node)

  private def isBroadcast(join: Join, side: Int): Boolean = {
    val hint = if (side == 0) join.hint.leftHint else join.hint.rightHint
    hint
      .flatMap(_.strategy)
      .fold(join.children(side).stats.sizeInBytes <= SQLConf.get.autoBroadcastJoinThreshold)(
        _ == BROADCAST)
  }
}
