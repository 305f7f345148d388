import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose, assert_array_equal

from wavesift.ppg import band_pass, denoise, remove_baseline, resample, wavelet_clean
from wavesift.ppg.samples import flats


def tone(hertz, rate, seconds=60):
    return np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


@pytest.mark.parametrize("rate", [25, 64, 200, 504.12, 1000])
def test_resampling_keeps_the_pulse_and_its_clock(rate):
    out = resample(1e4 + tone(1.3, rate), rate)
    assert len(out) == pytest.approx(12_000, abs=1)
    assert_allclose(out[200:11_800] - 1e4, tone(1.3, 200)[200:11_800], atol=2e-3)


def test_resampling_does_not_fold_fast_noise_into_the_pulse_band():
    assert np.abs(resample(tone(199, 1000), 1000)[50:-50]).max() < 1e-3


def test_a_recording_of_several_blocks_has_no_seams():
    assert_allclose(resample(tone(1, 1000, 4500), 1000)[9:-9], tone(1, 200, 4500)[9:-9], atol=1e-3)


def test_denoising_is_the_universal_soft_threshold():
    noisy = tone(1.2, 200) + np.random.default_rng(0).normal(0, 0.1, 12_000)
    approximation, *details = pywt.wavedec(noisy, "bior3.5", level=4)
    limit = np.median(np.abs(details[-1])) / 0.6745 * np.sqrt(2 * np.log(len(noisy)))
    shrunk = [pywt.threshold(detail, limit, "soft") for detail in details]
    assert_allclose(denoise(noisy), pywt.waverec([approximation, *shrunk], "bior3.5"), atol=1e-3)


@pytest.mark.parametrize("clean", [wavelet_clean, band_pass])
def test_cleaning_removes_drift_and_hum_and_keeps_the_pulse(clean):
    noise = np.random.default_rng(0).normal(0, 0.1, 60_000)
    dirty = tone(1.5, 1000) + 3 * tone(0.05, 1000) + 0.1 * tone(50, 1000) + noise + 40
    assert np.std((clean(dirty, 1000) - tone(1.5, 200))[1000:-1000]) < 0.06


@pytest.mark.parametrize("step", [denoise, remove_baseline, lambda x: band_pass(x, 200)])
@pytest.mark.parametrize("seconds", [3, 60])
def test_gaps_do_not_spread(step, seconds):
    signal = tone(1.2, 200, seconds)
    signal[[0, 300, 301, -1]] = np.nan
    assert_array_equal(np.isnan(step(signal)), np.isnan(signal))


def test_gaps_keep_their_place_through_resampling():
    signal = tone(1.2, 1000)
    signal[5000:6000] = np.nan
    assert_array_equal(np.flatnonzero(np.isnan(resample(signal, 1000))), np.arange(1000, 1200))


def test_flat_stretches_are_found_to_the_sample_and_clipped_peaks_are_not():
    signal = np.minimum(tone(1.1, 100), 0.5)
    signal[:100], signal[1234:1334], signal[2000:2099], signal[-150:] = 2, 3, 4, 5
    assert flats(signal, 100).tolist() == [[0, 100], [1234, 1334], [5850, 6000]]
