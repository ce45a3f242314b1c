package sparkcat.plan

import scala.collection.mutable

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeReference}
import org.apache.spark.sql.execution.{FileSourceScanExec, FilterExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.types.IntegerType
import org.apache.spark.sql.vectorized.ColumnarBatch

import sparkcat.scan.{BatchFiles, BatchOperator, Chosen, Pipe}

private object BatchCodes {

  /** The plan with its calls taking codes, made just above a file scan, in place of keys. */
  def below(plan: SparkPlan): Option[SparkPlan] = {
    val top = if (plan.isInstanceOf[ProjectExec]) plan else ProjectExec(plan.output, plan)
    val pipe = Pipe.below(top) {
      // Spark splits a bucketed table by size only where it knows every operator above the scan.
      case files: FileSourceScanExec if !files.bucketedScan => BatchFiles(files)
      case other => Some(other).filter(_.isInstanceOf[BatchCodesExec])
    }
    pipe.flatMap { pipe =>
      val wanted = mutable.LinkedHashMap.empty[(Attribute, CoderFactory), Attribute]
      val operators = pipe.operators.lazyZip(pipe.origins).map {
        case (operator @ (_: ProjectExec | _: FilterExec), origins) =>
          operator.transformExpressionsUp { case call: KernelCall =>
            val codes = (for {
              (input, i) <- call.inputs.zipWithIndex if !call.coded(i)
              key <- Pipe.origin(input, origins)
              coder <- call.factory.pureCoder(i)
            } yield i -> wanted.getOrElseUpdate((key, coder), newCode())).toMap
            val inputs = call.inputs.zipWithIndex.map { case (input, i) =>
              codes.getOrElse(i, input)
            }
            KernelCall(inputs, call.factory, None, call.coded ++ codes.keySet)
          }: SparkPlan
        case (operator, _) => operator
      }
      if (wanted.isEmpty) None
      else {
        CodeVector.rehearse()
        val (keys, coders) = wanted.keys.toVector.unzip
        val codes = wanted.values.toVector
        Pipe(pipe.batches, operators).rebuilt(plan.output, codes) {
          BatchCodesExec(_, codes, keys, coders, pipe.batches)
        }
      }
    }
  }

  private def newCode(): Attribute = AttributeReference("code", IntegerType, nullable = false)()
}

/**
 * Adds to each batch the `keys` as their coders answer them. Taken a column at a time, one table
 * stays in the CPU's cache, and a large one overlaps its misses.
 */
private final case class BatchCodesExec(
    kept: Seq[Attribute],
    added: Seq[Attribute],
    keys: Seq[Attribute],
    coders: Seq[CoderFactory],
    child: SparkPlan)
    extends BatchOperator {

  override def nodeName: String = "SparkcatCodes"
  override protected def stringArgs: Iterator[Any] = Iterator(keys)

  override protected def withNewChildrenInternal(replaced: IndexedSeq[SparkPlan]): SparkPlan =
    copy(child = replaced.head)

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = {
    val keptAt = kept.map(ordinalOf)
    val coded = keys.lazyZip(coders).map((key, coder) => (ordinalOf(key), key.dataType, coder))
    child.executeColumnar().mapPartitions { batches =>
      val chosen = new Chosen
      val vectors = coded.map { case (at, dataType, coder) => new CodeVector(at, dataType, coder) }
      batches.map { batch =>
        vectors.foreach(_.load(batch, chosen))
        new ColumnarBatch((keptAt.map(batch.column) ++ vectors).toArray, batch.numRows)
      }
    }
  }
}
