package sparkcat.scan

import scala.reflect.ClassTag

import org.apache.spark.SparkException
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.execution.SQLExecution
import org.apache.spark.sql.{DataFrame, Dataset}

/** One pass over some fields of a frame: over column batches where Spark has them, else rows. */
private[sparkcat] final class Scan private (selected: DataFrame, fields: Seq[Field]) {
  private val execution = selected.queryExecution

  /** Spark's estimate of the input's size, if it has one. */
  def inputBytes: Option[Long] =
    Some(execution.optimizedPlan.stats.sizeInBytes).filter(_ < Long.MaxValue / 2).map(_.toLong)

  /** Runs `task` on each partition and `job` on the results, as one SQL execution. */
  def run[A: ClassTag, B](task: Cursor => Iterator[A])(job: RDD[A] => B): B =
    Scan.executing(selected) {
      val byBatch =
        if (!FastPaths.enabled) None
        else FastPaths.batchScan.attempt(BatchScan(execution.executedPlan, fields)(task).map(job))
      val ordinals = fields.zipWithIndex.toMap
      byBatch.getOrElse(
        job(execution.toRdd.mapPartitions(rows => task(new RowCursor(rows, ordinals)))))
    }
}

private[sparkcat] object Scan {

  def of(frame: Dataset[_])(fields: Seq[Field]): Scan = Scan(fields)(_(frame))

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
}
