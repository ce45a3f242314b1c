import org.apache.spark.sql.SparkSession

import sparkcat.FrequencyEncoder

object Main {
  def main(args: Array[String]): Unit = {
    val spark = SparkSession.builder().getOrCreate()
    import spark.implicits._

    val cities = Seq("Oslo", "Oslo", "Oslo", "Lima").toDF("city")
    val model = new FrequencyEncoder().setInputCol("city").setOutputCol("share").fit(cities)
    model.transform(cities).show()
    spark.stop()
  }
}
