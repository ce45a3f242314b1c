package sparkcat.stage

import org.apache.spark.sql.Dataset
import org.apache.spark.sql.types.StructType

import sparkcat.aggregation.{Counted, Job, Key, Measures}
import sparkcat.keys.Input
import sparkcat.model.{Counts, FittedInput}
import sparkcat.params.CategoryParams
import sparkcat.scan.Scan

/** The base of estimators that learn a value for each category. */
private[sparkcat] abstract class CategoryEstimator[E, M <: CategoryModel[M]]
    extends FittingEstimator[E, M]
    with CategoryParams[E] {

  override def transformSchema(schema: StructType): StructType = {
    keys(schema).foreach(key => key.keyType.requireSupported(key.name))
    weight(schema)
    for (
      limit <- Seq(minCount, maxCategories) if isSet(limit) && getHandleInvalid != "keep" && !pools
    )
      fail(
        s"${limit.name} drops categories, and handleInvalid='error' would then refuse the training " +
          "rows that have them. Set handleInvalid to 'keep'" +
          (if (getPoolRare) ": a hierarchy has no pool." else ", or poolRare to true."))
    withOutputs(schema)
  }

  /** Weighs the categories of each input. */
  protected final def count(dataset: Dataset[_], inputs: Seq[Input]): Counts = {
    val job =
      Job(inputs.map(Key(_, limits)).toIndexedSeq, Measures(weight = weight(dataset.schema)))
    val counted =
      Counted(dataset.sparkSession.sparkContext, Scan.of(dataset)(_), job, budget(dataset, 1))
        .requireRows()
    val fitted = inputs
      .lazyZip(counted.tables)
      .map((in, table) => FittedInput(in.name, in.keyType, Vector(table), in.isArray))
    Counts(fitted.toVector, counted.totals, counted.rows)
  }
}
