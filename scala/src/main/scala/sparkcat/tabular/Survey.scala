package sparkcat.tabular

import org.apache.spark.TaskContext

import sparkcat.aggregation.Measures
import sparkcat.keys.Input
import sparkcat.scan.{Field, Scan}

/** What a survey reads. A sampled row is `width` ints: those named below, then each column's hash and number. */
private final case class SurveyJob(
    columns: Seq[Input],
    measures: Measures,
    foldCol: Option[Input],
    seed: Long) {
  val width: Int = SurveyJob.FirstColumn + 2 * columns.size
  def fields: Seq[Field] = (columns ++ foldCol).flatMap(_.fields) ++ measures.fields
}

private object SurveyJob {
  final val Priority = 0
  final val RowWeight = 1
  final val LabelHigh = 2
  final val LabelLow = 3
  final val Group = 4
  final val FirstColumn = 5

  /** A task's rows, the priority up to which it kept all, and its rows for each priority; each column's profile; and its sample. */
  type Found = (Array[Double], Array[Array[Double]], Array[Int])
}

/** A profile of each column, from all `rows`, and a sample of those that teach. */
private final class Survey(
    val rows: Long,
    val profiles: IndexedSeq[ColumnProfile],
    val sample: Sample)

private object Survey {
  private val MaxRows = 1 << 17
  private val MaxResults = 64
  private val MaxCells = 6000000

  /** One pass, and a second only if the rows lie so unevenly that a task had to keep too few. */
  def apply(job: SurveyJob, scan: Seq[Field] => Scan): Survey = {
    val wanted = math.min(MaxRows, MaxCells / math.max(job.columns.size, 1))
    def pass(capacity: Int => Int, bound: Int) = scan(job.fields).run { cursor =>
      Iterator(new SurveyTask(job, capacity(TaskContext.get().numPartitions()), bound).run(cursor))
    } { found =>
      val few =
        if (found.getNumPartitions <= MaxResults) found
        else
          found
            .repartition(MaxResults)
            .mapPartitions(some => Iterator(merged(job, some.toVector, capacity(MaxResults))))
      merged(job, few.collect().toSeq, wanted)
    }
    val (sums, cells, first) =
      pass(tasks => math.min(wanted, 2 * wanted / tasks + 100), Int.MaxValue)
    val reach =
      if (first.length < wanted * job.width) Int.MaxValue else first(first.length - job.width)
    val sample =
      if (sums(1) >= reach - 1.0) first
      else pass(_ => wanted, math.min(reach.toDouble, 1.5 * wanted / sums(2)).toInt)._3
    val rows = sums(0).toLong
    new Survey(
      rows,
      cells.toVector.map(new ColumnProfile(_, rows)),
      Sample(job, (sample.indices by job.width).map((sample, _))))
  }

  /** Its sample is the `capacity` rows of lowest priority, in order. */
  private def merged(
      job: SurveyJob,
      found: Seq[SurveyJob.Found],
      capacity: Int): SurveyJob.Found = {
    val rows =
      (for ((_, _, sample) <- found; at <- sample.indices by job.width) yield (sample, at)).sortBy {
        case (sample, at) => sample(at)
      }.toVector
    val lowest = new Array[Int](math.min(rows.size, capacity) * job.width)
    for (((sample, at), i) <- rows.take(capacity).zipWithIndex)
      System.arraycopy(sample, at, lowest, i * job.width, job.width)
    val bound = found
      .map(_._1(1))
      .foldLeft(rows.lift(capacity).fold(Double.MaxValue) { case (sample, at) =>
        sample(at) - 1.0
      })(math.min)
    val profiles = Array.tabulate(job.columns.size)(i => ColumnProfile.merged(found.map(_._2(i))))
    (Array(found.map(_._1(0)).sum, bound, found.map(_._1(2)).sum), profiles, lowest)
  }
}
