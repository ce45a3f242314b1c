package sparkcat.folds

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{AttributeSet, UnsafeProjection}
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.plans.{InnerLike, LeftAnti, LeftOuter, LeftSemi, RightOuter}
import org.apache.spark.sql.{DataFrame, SparkSession}

import sparkcat.plan.{Fence, Frames}
import sparkcat.scan.Scan
import sparkcat.shim.{Nodes, Spark}

/** Some rows of a frame, if possible without running its shuffles in full. */
private object FirstRows {
  private final val MaxBytes = 8 << 20

  def apply(frame: DataFrame, count: Int): Array[InternalRow] = {
    val early = SettledRows.analysis.attempt {
      val (spark, plan) = (frame.sparkSession, Frames.withCaches(frame))
      Option.when(shuffles(plan))(Spark.frame(spark, thinned(spark, plan, plan.outputSet, count)))
    }
    // A selective join leaves too few of them.
    early.map(take(_, count)).filter(_.length >= count / 16).getOrElse(take(frame, count))
  }

  private def take(frame: DataFrame, count: Int): Array[InternalRow] = {
    val first = frame.limit(count)
    Scan.executing(first)(first.queryExecution.executedPlan.executeCollect())
  }

  /** Of the first partition that has any. These are not hashed yet, so their bytes are bounded too. */
  private def head(frame: DataFrame, count: Int): Seq[InternalRow] = Scan.executing(frame) {
    val schema = frame.schema
    val heads = frame.queryExecution.toRdd.mapPartitions { rows =>
      val toUnsafe = UnsafeProjection.create(schema)
      var bytes = 0L
      val taken = rows.take(count).map(toUnsafe(_).copy()).takeWhile { row =>
        bytes += row.getSizeInBytes
        bytes <= MaxBytes
      }
      if (rows.hasNext) Iterator(taken.toArray) else Iterator.empty
    }
    heads.take(1).toSeq.flatMap(_.toSeq)
  }

  private def shuffles(plan: LogicalPlan): Boolean = plan match {
    case _: Join | _: Sort | _: RepartitionOperation => followed(plan).nonEmpty
    case _ => followed(plan).exists(child => shuffles(plan.children(child)))
  }

  /** The plan on the first rows of its main input: that gives some of its rows, and no others. */
  private def thinned(
      spark: SparkSession,
      plan: LogicalPlan,
      read: AttributeSet,
      count: Int): LogicalPlan =
    followed(plan).filter(_ => shuffles(plan)) match {
      case Some(child) =>
        val below = thinned(spark, plan.children(child), read ++ plan.references, count)
        plan.withNewChildren(plan.children.updated(child, below))
      case None =>
        val columns = plan.output.filter(read.contains)
        Nodes.local(columns, head(Spark.frame(spark, Project(columns, plan)), count))
    }

  private def followed(node: LogicalPlan): Option[Int] = node match {
    case join: Join =>
      def bytes(side: LogicalPlan) = side.collectLeaves().map(_.stats.sizeInBytes).sum
      Some(join.joinType).collect {
        case _: InnerLike => if (bytes(join.left) >= bytes(join.right)) 0 else 1
        case LeftOuter | LeftSemi | LeftAnti => 0
        case RightOuter => 1
      }
    case _: Project | _: Filter | _: Sort | _: RepartitionOperation => Some(0)
    case _: SubqueryAlias | _: ResolvedHint => Some(0)
    case _ => Option.when(Fence.is(node))(0)
  }
}
