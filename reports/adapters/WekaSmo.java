// svm-oracle grade --command 'java -cp weka.jar:gson.jar WekaSmo.java [SMO OPTIONS]'
import com.google.gson.*;
import java.util.*;
import weka.classifiers.functions.SMO;
import weka.classifiers.functions.supportVector.*;
import weka.core.*;

public class WekaSmo extends SMO {  // only a subclass can reach the decision values
  static class Fit { double echo, C, gamma; String kernel; double[][] X, queries; double[] y, sample_weight; }

  Map<String, Object> answer(Fit r, String[] options) throws Exception {
    if (Arrays.stream(r.sample_weight).anyMatch(weight -> weight == 0))
      return Map.of("unsupported", "It scales without the rows of weight 0, which is another problem.");
    int d = r.X[0].length;
    var columns = new StringBuilder("@relation case\n");
    for (int j = 0; j < d; j++) columns.append("@attribute x" + j + " numeric\n");
    var data = new Instances(new java.io.StringReader(columns + "@attribute y {-1,1}\n@data\n"));
    data.setClassIndex(d);
    for (int i = 0; i < r.X.length; i++) {
      data.add(new Instance(r.sample_weight[i], Arrays.copyOf(r.X[i], d + 1)));
      data.lastInstance().setClassValue(r.y[i] > 0 ? 1 : 0);
    }
    setOptions(options.clone());
    setC(r.C);
    if (r.kernel.equals("rbf")) setKernel(Kernel.forName(RBFKernel.class.getName(), new String[] {"-G", "" + r.gamma}));
    buildClassifier(data);
    double[] scores = new double[r.queries.length], labels = scores.clone();
    for (int i = 0; i < scores.length; i++) {
      var query = new Instance(1, Arrays.copyOf(r.queries[i], d + 1));
      query.setDataset(data);
      labels[i] = 2 * classifyInstance(query) - 1;
      m_Filter.input(query);
      scores[i] = m_classifiers[0][1].SVMOutput(-1, m_Filter.output());
    }
    return Map.of("scores", scores, "labels", labels);
  }

  public static void main(String[] options) {
    Gson json = new GsonBuilder().serializeSpecialFloatingPointValues().create();
    System.out.println(json.toJson(Map.of("protocol", 1, "name", "Weka", "version", Version.VERSION,
        "kernels", List.of("linear", "rbf"), "weights", "sample", "declaration", Map.of("feature_scaling", "min-max"))));
    new java.io.BufferedReader(new java.io.InputStreamReader(System.in)).lines().forEach(line -> {
      Fit request = json.fromJson(line, Fit.class);
      var reply = new HashMap<String, Object>(Map.of("echo", request.echo));
      try { reply.putAll(new WekaSmo().answer(request, options)); }
      catch (Exception error) { reply.put("error", error.toString()); }
      System.out.println(json.toJson(reply));
    });
  }
}
