package sparkcat.aggregation

import scala.annotation.tailrec

import org.apache.spark.rdd.{RDD, ShuffledRDD}
import org.apache.spark.serializer.JavaSerializer
import org.apache.spark.{HashPartitioner, SparkContext}

import sparkcat.scan.Scan
import sparkcat.statistics.Limits

/**
 * Fills the tables of a [[Job]] in one pass and, as a rule, one Spark job.
 *
 * Tasks count into bounded tables and shuffle them in shards. Each reducer merges one shard, applies
 * the limits, and returns it if it is within its share of the budget. So the driver gets a key once,
 * and never holds more than the budget before it knows the whole size. Where `maxCategories` cuts,
 * an executor first chooses among the best keys of all shards.
 */
private[sparkcat] object Aggregation {
  private type Sharded = RDD[(Int, Array[Byte])]

  /**
   * A reducer's answer, in types that every serializer knows. Either the table sizes, the shard's
   * length and perhaps the shard; or null, and the pieces that it must be cut into to fit.
   */
  private type Merged = (Array[Long], Long, Array[Byte])

  private val InputBytesPerShard = 64L << 20
  private val MaxFirstShards = 200

  // A reducer overstates its need where keys repeat, and a shard can be cut again.
  private val MaxPieces = 32L

  def run(context: SparkContext, scan: Scan, job: Job, budget: Budget): Tally = {
    val memory = new TaskMemory(Cluster.tasksPerHeap(context))
    scan.run((partition, cursor) => new Counter(job, memory.bytes, partition, cursor)) { tallies =>
      val forCores = math.min(context.defaultParallelism, tallies.getNumPartitions).toLong
      val forSize =
        scan.inputBytes.fold(0L)(_ / InputBytesPerShard).min(tallies.getNumPartitions.toLong)
      val shards = forCores.max(forSize).max(1).min(MaxFirstShards).toInt
      mergeAndCollect(deal(tallies, shards), job, budget, memory)
    }
  }

  private final class TaskMemory(tasksPerHeap: Option[Int]) extends Serializable {

    /** Tables double as they grow, and are copied twice more on their way out. */
    def bytes: Long = {
      val tasks = tasksPerHeap.getOrElse(Runtime.getRuntime.availableProcessors)
      math.min(Runtime.getRuntime.maxMemory / tasks / 12, 384L << 20)
    }
  }

  private def deal(tallies: RDD[Tally], shards: Int): Sharded =
    shuffle(tallies.flatMap(Shards.split(_, shards)), shards)

  private def shuffle(shards: Sharded, partitions: Int): Sharded = {
    // A Java stream holds on to what it has carried until it is reset.
    val conf = shards.context.getConf.set("spark.serializer.objectStreamReset", "1")
    new ShuffledRDD[Int, Array[Byte], Array[Byte]](shards, new HashPartitioner(partitions))
      .setSerializer(new JavaSerializer(conf))
  }

  /** Merges shards into as few tallies as memory allows. */
  private def merge(
      shards: Iterator[(Int, Array[Byte])],
      job: Job,
      memory: TaskMemory): Iterator[Tally] = Iterator.unfold(true) { first =>
    Option.when(first || shards.hasNext) {
      val tally = new Tally(job)
      if (shards.hasNext) Shards.merge(shards.next()._2, tally)
      while (shards.hasNext && tally.allocatedBytes < memory.bytes)
        Shards.merge(shards.next()._2, tally)
      (tally, false)
    }
  }

  private def reduce(job: Job, memory: TaskMemory, maxShard: Long, perJob: Long, count: Int)(
      shards: Iterator[(Int, Array[Byte])]): Merged = {
    val tallies = merge(shards, job, memory)
    var tally = tallies.next()
    val splittable = tally.tables.exists(_.size > 1)
    if (shards.hasNext && splittable) {
      val held = tally.allocatedBytes
      tally = null
      (null, math.max(2, (held + tallies.map(_.allocatedBytes).sum) * 2 / memory.bytes), null)
    } else {
      shards.foreach(shard => Shards.merge(shard._2, tally))
      val (sizes, bytes) = Shards.select(tally)
      val withinShare =
        bytes.length <= perJob / count && !exceedsLimits(job, Seq.fill(count)(sizes))
      if (bytes.length > maxShard && splittable) (null, 1 + 2L * bytes.length / maxShard, null)
      else (sizes, bytes.length.toLong, if (withinShare) bytes else null)
    }
  }

  @tailrec
  private def mergeAndCollect(
      sharded: Sharded,
      job: Job,
      budget: Budget,
      memory: TaskMemory): Tally = {
    val context = sharded.context
    val count = sharded.getNumPartitions
    val maxShard = Cluster.maxTaskResult(context) / 2
    val perJob = math.min(Cluster.maxJobResult(context) / 2, budget.maxBytes / 2)
    val merged = context.runJob(sharded, reduce(job, memory, maxShard, perJob, count) _)
    if (merged.exists(_._1 == null)) {
      val pieces = merged.collect { case (null, pieces, _) => pieces }.max
      val again = sharded.mapPartitions(merge(_, job, memory))
      mergeAndCollect(
        deal(again, Math.toIntExact(pieces.min(MaxPieces) * count)),
        job,
        budget,
        memory)
    } else {
      val sizes = sizesOf(job, merged.map(_._1))
      budget.check(job, sizes)
      if (count > 1 && exceedsLimits(job, merged.toSeq.map(_._1)))
        collectMostFrequent(sharded, job, budget, memory)
      else collect(sharded, merged, job, sizes, perJob)
    }
  }

  private def collectMostFrequent(
      sharded: Sharded,
      job: Job,
      budget: Budget,
      memory: TaskMemory): Tally = {
    val count = sharded.getNumPartitions
    val frequent = new MostFrequent(job, count)
    def among(offering: Job): Tally = {
      val offers = sharded.mapPartitions(shards => Iterator((0, fetch(offering)(shards))))
      val chosen = shuffle(offers, 1).values.mapPartitions(all => Iterator(frequent.choose(all)))
      mergeAndCollect(deal(chosen, count), job.withLimits(_ => Limits()), budget, memory)
    }
    Some(among(frequent.offering)).filter(frequent.isExact).getOrElse(among(job))
  }

  private def collect(
      sharded: Sharded,
      merged: Array[Merged],
      job: Job,
      sizes: Seq[TableSize],
      perJob: Long): Tally = {
    val tables = sizes.indices.map(t => job.newTable(t, sizes(t).keys.toInt, sizes(t).keyBytes))
    val tally = new Tally(job, tables.toArray)
    val missing = merged.indices.filter(merged(_)._3 == null)
    val shardsPerJob = math.max(1, perJob / merged.map(_._2).max).min(merged.length.toLong).toInt
    for (shard <- merged.indices) {
      if (merged(shard)._3 != null) Shards.merge(merged(shard)._3, tally)
      merged(shard) = null
    }
    for (group <- missing.grouped(shardsPerJob))
      sharded.context.runJob(sharded, fetch(job) _, group).foreach(Shards.merge(_, tally))
    tally
  }

  private def fetch(job: Job)(shards: Iterator[(Int, Array[Byte])]): Array[Byte] = {
    val tally = new Tally(job)
    shards.foreach(shard => Shards.merge(shard._2, tally))
    Shards.select(tally)._2
  }

  private def exceedsLimits(job: Job, shards: Seq[Array[Long]]): Boolean =
    job.keys.indices.exists(t => shards.map(_(2 * t)).sum > job.keys(t).limits.maxCategories)

  private def sizesOf(job: Job, shards: Array[Array[Long]]): Seq[TableSize] =
    job.tables.zipWithIndex.map { case (key, t) =>
      val keys = shards.map(_(2 * t)).sum
      val keyBytes = shards.map(_(2 * t + 1)).sum
      val kept = math.min(keys, key.limits.maxCategories.toLong)
      TableSize(kept, if (kept == keys) keyBytes else (keyBytes.toDouble * kept / keys).toLong)
    }
}
