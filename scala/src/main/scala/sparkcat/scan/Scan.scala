package sparkcat.scan

import scala.reflect.ClassTag

import org.apache.spark.SparkException
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec
import org.apache.spark.sql.{DataFrame, Dataset}

/** One pass over some fields of a frame: over column batches where Spark has them, else rows. */
private[sparkcat] final class Scan private (selected: DataFrame, fields: Seq[Field]) {
  private val execution = selected.queryExecution
  private lazy val batches = Scan.batchSource(execution.executedPlan)

  def readsBatches: Boolean = batches.nonEmpty

  /** Spark's estimate of the input's size, if it has one. */
  def inputBytes: Option[Long] =
    Some(execution.optimizedPlan.stats.sizeInBytes).filter(_ < Long.MaxValue / 2).map(_.toLong)

  /** Runs `task` on each partition and `job` on the results, as one SQL execution. */
  def run[A: ClassTag, B](task: (Int, Cursor) => Iterator[A])(job: RDD[A] => B): B =
    Scan.executing(selected) {
      val ordinals = fields.zipWithIndex.toMap
      job(batches match {
        case Some((plan, view)) =>
          plan.executeColumnar().mapPartitionsWithIndex { (partition, batches) =>
            task(partition, new BatchCursor(batches, view, ordinals, partition))
          }
        case None =>
          execution.toRdd.mapPartitionsWithIndex { (partition, rows) =>
            task(partition, new RowCursor(rows, ordinals))
          }
      })
    }
}

private[sparkcat] object Scan {

  /** `plan` gets the selection of fields and chooses the frame to apply it to. */
  def apply(fields: Seq[Field])(plan: (Dataset[_] => DataFrame) => DataFrame): Scan = {
    val distinct = fields.distinct
    new Scan(plan(frame => frame.select(distinct.map(_.in(frame)): _*)), distinct)
  }

  /** A task's complaint about the data comes out as it went in, not as a failed job. */
  def executing[A](frame: Dataset[_])(body: => A): A =
    try SQLExecution.withNewExecutionId(frame.queryExecution, Some("sparkcat"))(body)
    catch {
      case failure: SparkException if failure.getCause.isInstanceOf[IllegalArgumentException] =>
        throw new IllegalArgumentException(failure.getCause.getMessage, failure)
    }

  /** Finds batches under at most a projection and a filter. Any other plan is read by rows. */
  private def batchSource(plan: SparkPlan): Option[(SparkPlan, BatchView)] = {
    val (columns, projected) = unwrap(plan) match {
      case project: ProjectExec => (project.projectList, unwrap(project.child))
      case other => (other.output, other)
    }
    val (condition, filtered) = projected match {
      case filter: FilterExec => (Some(filter.condition), unwrap(filter.child))
      case other => (None, other)
    }
    val source = filtered match {
      case toRows: ColumnarToRowExec => Some(unwrap(toRows.child))
      case cached: InMemoryTableScanExec => Some(cached)
      case files: FileSourceScanExec => BatchFiles(files)
      case _ => None
    }
    val values = columns.map {
      case alias: Alias => alias.child
      case other => other
    }
    val portable = (values ++ condition).forall { expression =>
      expression.deterministic && !expression.exists(_.isInstanceOf[PlanExpression[_]])
    }
    source
      .filter(_.supportsColumnar && portable && values.exists(_.isInstanceOf[Attribute]))
      .map(batches => (batches, BatchView(batches.output, values, condition)))
  }

  private def unwrap(plan: SparkPlan): SparkPlan = plan match {
    case stage: WholeStageCodegenExec => unwrap(stage.child)
    case adapter: InputAdapter => unwrap(adapter.child)
    case adaptive: AdaptiveSparkPlanExec => unwrap(adaptive.inputPlan)
    case other => other
  }
}
